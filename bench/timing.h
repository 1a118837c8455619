/* For the benchmarks that time one thread's calls into the core. */
#ifndef TENON_BENCH_TIMING_H
#define TENON_BENCH_TIMING_H

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "sdk/fault.h"

static inline double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static inline void check(tenon_status status, const tenon_fault *fault)
{
    if (status != TENON_OK) {
        fprintf(stderr, "%s\n", fault->cause);
        exit(1);
    }
}

#endif
