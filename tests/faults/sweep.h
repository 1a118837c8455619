/* Failing the Nth call of each kind, for every N. */
#ifndef TENON_TESTS_FAULTS_SWEEP_H
#define TENON_TESTS_FAULTS_SWEEP_H

#include <stdbool.h>

#include "host/host.h"

struct trip {
    const void *settings;
    tenon_error *error;
    uint64_t digest; /* of all that it gave */
};

/* Frees all that it makes, but for the error. */
typedef tenon_status journey(struct trip *trip);

void trip_note(struct trip *trip, const void *bytes, size_t count);

struct sweep {
    journey *run;
    const void *settings;
    bool (*is_tidy)(const void *settings, tenon_status status); /* after each run; may be NULL */
    unsigned kinds;                                             /* a bit for each kind of call that it must make */
};

/* Every run has to give what an undisturbed one does, or fail with a cause and a remedy, and to leak nothing. */
void sweep(struct sweep sweep);

#endif
