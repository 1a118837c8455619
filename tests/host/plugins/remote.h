/* The controls of the test backend "remote". */
#ifndef TENON_TESTS_HOST_PLUGINS_REMOTE_H
#define TENON_TESTS_HOST_PLUGINS_REMOTE_H

#include <stdbool.h>

#include <tenon/plugin/backend.h>

#define REMOTE_CONTROL_TABLE "test.remote_control/1"
#define MOST_REMOTE_DEVICES 8

struct remote_device {
    const char *name;     /* "cpu" stands in for the host: it borrows weights and runs kernels */
    uint32_t flags;       /* TENON_DEVICE_* */
    const char *declined; /* operations, in any text; may be NULL */
    uint64_t memory;
    uint64_t used_by_others;
    uint64_t reserve;
    bool is_hollow;  /* it counts bytes without backing them, and computes nothing */
    int failing_run; /* counts down with each run, and fails the one that makes it 0 */

    uint64_t allocated;
    uint64_t weight_bytes; /* that it has been handed */
    uint32_t open_count;
    uint32_t run_count;
};

struct remote_control {
    const tenon_backend *cpu;                          /* does the work */
    struct remote_device devices[MOST_REMOTE_DEVICES]; /* up to the first without a name */
};

#endif
