/* What all of a server's threads share (docs/http.md). */
#ifndef TENON_TOOLS_SERVER_SERVER_H
#define TENON_TOOLS_SERVER_SERVER_H

#include <stdatomic.h>

#include "cli/options/options.h"
#include "server/http/deadlines.h"
#include "server/models/residents.h"

struct counters {
    atomic_ullong requests;
    atomic_ullong failures;
    atomic_ullong prompt_tokens; /* that were computed */
    atomic_ullong cached_tokens;
    atomic_ullong generated_tokens;
    atomic_ullong prompt_microseconds;
    atomic_ullong generated_microseconds;
    atomic_ullong drafted_tokens;
    atomic_ullong accepted_tokens;
};

struct server {
    /* These never change once it listens. */
    const struct options *options;
    struct catalog given; /* the MODELs of the command line */
    struct texts api_keys;
    bool checks_host;
    unsigned timeout; /* seconds */
    unsigned most_queued;

    atomic_bool is_ready;
    atomic_bool is_draining;
    atomic_uint at_work; /* requests that count against `most_queued` */
    struct counters counters;
    struct residents residents;
    struct deadlines deadlines;
};

#endif
