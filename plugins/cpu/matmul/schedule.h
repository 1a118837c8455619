/* Which vectors meet which expert. */
#ifndef TENON_CPU_MATMUL_SCHEDULE_H
#define TENON_CPU_MATMUL_SCHEDULE_H

#include "matmul/kernels.h"

/* Up to BATCH_VECTORS neighbours in a schedule, all for one expert. */
struct visit {
    uint32_t expert;
    uint32_t first;
    uint32_t count;
};

/* Every result vector of a matmul, sorted by expert. */
struct schedule {
    uint32_t *results;
    uint32_t *vectors; /* the vector of x for each of `results` */
    struct visit *visits;
    uint32_t visit_count;
};

uint64_t schedule_bytes(const struct matmul *matmul, uint32_t rows);

/* The schedule points into `memory`. */
struct schedule schedule_make(const struct matmul *matmul, uint32_t rows, void *memory);

#endif
