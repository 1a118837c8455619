/* A matmul's vectors, in each of the forms that its products read. */
#ifndef TENON_CPU_MATMUL_INPUTS_H
#define TENON_CPU_MATMUL_INPUTS_H

#include "matmul/schedule.h"

/* The family whose form of the vectors a matrix is multiplied by. */
enum family family_of(const struct matmul_kernels *kernels, const struct matrix *matrix);

/* Offsets into the team's part of the scratch, and into each worker's own. */
struct inputs_plan {
    bool reads[FAMILY_COUNT];
    uint64_t team_rounded[FAMILY_COUNT];
    uint64_t team_bytes;
    uint64_t own_rounded[FAMILY_COUNT];
    uint64_t own_gathered[FAMILY_COUNT];
    uint64_t own_bytes;
};

struct inputs_plan inputs_plan(const struct matmul_kernels *kernels, const struct matmul *matmul, uint32_t rows);

/* Adds room to a total, and returns where it starts. */
static inline uint64_t reserve_lines(uint64_t *total, uint64_t bytes)
{
    const uint64_t offset = *total;
    *total = tenon_round_up(tenon_sum(offset, bytes), LINE_BYTES);
    return offset;
}

/* One worker's view. */
struct inputs {
    const struct matmul *matmul;
    const struct matmul_kernels *kernels;
    struct inputs_plan plan;
    unsigned char *own;
    struct batch all[FAMILY_COUNT];
    struct batch chosen[FAMILY_COUNT];
};

/* Rounds the vectors, and sets `all`. Every worker calls it, once it has set the members before that. */
void inputs_round(struct inputs *inputs, const struct worker *worker, uint32_t rows);

/* Sets `chosen` to the vectors of a visit. */
void inputs_choose(struct inputs *inputs, const struct schedule *schedule, const struct visit *visit);

#endif
