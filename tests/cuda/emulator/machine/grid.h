/* Running one launch: its blocks one after another, each a warp at a time. */
#ifndef CUDA_EMU_MACHINE_GRID_H
#define CUDA_EMU_MACHINE_GRID_H

#include "ptx/program.h"

struct launch {
    const struct kernel *kernel;
    const void *context;
    uint32_t grid[3];
    uint32_t block[3];
    uint32_t dynamic_shared;
    uint8_t *parameters;
    uint64_t number;       /* launches count from 1 */
    uint64_t overlaps;     /* the first launch that may still be running when this one starts, or 0 */
    uint64_t branch_limit; /* of one block, so that an endless loop is a fault */
    bool allows_unwritten;
    bool miscomputes; /* spoils what it stores */
};

/* False after a fault, which `trouble` describes. */
bool run_grid(const struct launch *launch, struct trouble *trouble);

#endif
