/* The controls of the test backend "remote". */
#ifndef TENON_TESTS_HOST_PLUGINS_REMOTE_H
#define TENON_TESTS_HOST_PLUGINS_REMOTE_H

#include <tenon/plugin/backend.h>

#define REMOTE_CONTROL_TABLE "test.remote_control/1"

struct remote_control {
    const tenon_backend *cpu; /* does the work */
    const char *declined;     /* operations, in any text */
    uint64_t memory;
    uint64_t allocated;
    int runs_before_failure; /* negative: never */
};

#endif
