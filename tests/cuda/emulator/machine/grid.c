#include "machine/grid.h"

#include "machine/races.h"

#include <cuda.h>
#include <stdlib.h>
#include <string.h>

static void fill(struct slot *slot, uint32_t value)
{
    EACH_LANE
    {
        slot->lane[lane] = value;
    }
}

static uint32_t thread_count(const struct launch *launch)
{
    return launch->block[0] * launch->block[1] * launch->block[2];
}

static void create_warp(struct block *block, uint32_t index)
{
    const struct launch *launch = block->launch;
    const size_t bytes = (launch->kernel->slot_count + 1) * sizeof(struct slot);
    struct slot *slots = memset(obtain(bytes), 0xFF, bytes);
    block->warps[index] =
        (struct warp){.banks = {slots, launch->kernel->constants}, .block = block, .first_thread = index * LANES};
    for (uint32_t lane = 0; lane < LANES; lane++) {
        const uint32_t thread = index * LANES + lane;
        slots[SLOT_THREAD].lane[lane] = thread % launch->block[0];
        slots[SLOT_THREAD + 1].lane[lane] = thread / launch->block[0] % launch->block[1];
        slots[SLOT_THREAD + 2].lane[lane] = thread / launch->block[0] / launch->block[1];
        slots[SLOT_LANE].lane[lane] = lane;
        slots[SLOT_LANES_BELOW].lane[lane] = (1U << lane) - 1;
    }
    for (unsigned axis = 0; axis < 3; axis++) {
        fill(&slots[SLOT_BLOCK_SIZE + axis], launch->block[axis]);
        fill(&slots[SLOT_GRID_SIZE + axis], launch->grid[axis]);
    }
    fill(&slots[SLOT_WARP], index);
    fill(&slots[SLOT_DYNAMIC_SHARED], launch->dynamic_shared);
}

static void start_block(struct block *block)
{
    const struct launch *launch = block->launch;
    memset(block->shared, 0xFF, block->shared_bytes);
    memset(block->local_writers, 0, (size_t)launch->kernel->local_bytes * block->warp_count * LANES);
    forget_accesses(block);
    block->branches = 0;
    for (uint32_t i = 0; i < block->warp_count; i++) {
        struct warp *warp = &block->warps[i];
        const uint32_t threads = thread_count(launch) - warp->first_thread;
        warp->alive = threads >= LANES ? ALL_LANES : (1U << threads) - 1;
        warp->past_dependency = launch->overlaps ? 0 : ALL_LANES;
        warp->copy_count = 0;
        memset(warp->next, 0, sizeof warp->next);
        for (unsigned axis = 0; axis < 3; axis++)
            fill(&warp->banks[0][SLOT_BLOCK + axis], block->index[axis]);
    }
}

/* Lets the threads through the barrier that all now wait at. False if they have all exited instead. */
static bool pass_barrier(struct block *block)
{
    const struct instruction *code = block->launch->kernel->code;
    const struct instruction *barrier = NULL;
    for (struct warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
        EACH_LANE_OF(warp->alive)
        {
            warp->current = &code[warp->next[lane]];
            if (barrier && barrier != warp->current)
                fault(warp, lane, CUDA_ERROR_LAUNCH_FAILED, "threads wait at different barriers");
            barrier = warp->current;
        }
    }
    if (!barrier)
        return false;
    for (struct warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
        if (warp->alive)
            barrier->execute(warp, barrier, warp->alive);
        warp->at_barrier = 0;
        EACH_LANE
        {
            warp->next[lane]++;
        }
    }
    synchronize_block(block);
    return true;
}

static bool run_blocks(struct block *block)
{
    if (setjmp(block->trouble->escape))
        return false;
    const uint32_t *grid = block->launch->grid;
    for (block->index[2] = 0; block->index[2] < grid[2]; block->index[2]++) {
        for (block->index[1] = 0; block->index[1] < grid[1]; block->index[1]++) {
            for (block->index[0] = 0; block->index[0] < grid[0]; block->index[0]++) {
                start_block(block);
                do {
                    for (uint32_t i = 0; i < block->warp_count; i++)
                        run_warp(&block->warps[i]);
                } while (pass_barrier(block));
            }
        }
    }
    return true;
}

bool run_grid(const struct launch *launch, struct trouble *trouble)
{
    struct block *block = obtain(sizeof *block);
    block->launch = launch;
    block->trouble = trouble;
    block->warp_count = (thread_count(launch) + LANES - 1) / LANES;
    block->shared_bytes = launch->kernel->static_shared + launch->dynamic_shared;
    block->shared = obtain(block->shared_bytes);
    block->last_writes = obtain(block->shared_bytes * sizeof(uint32_t));
    block->first_reads = obtain(block->shared_bytes * sizeof(uint32_t));
    const size_t local_bytes = (size_t)launch->kernel->local_bytes * block->warp_count * LANES;
    block->local = memset(obtain(local_bytes), 0xFF, local_bytes);
    block->local_writers = obtain(local_bytes);
    for (uint32_t i = 0; i < block->warp_count; i++)
        create_warp(block, i);

    const bool finished = run_blocks(block);

    for (uint32_t i = 0; i < block->warp_count; i++) {
        free(block->warps[i].banks[0]);
        free(block->warps[i].copies);
    }
    free(block->shared);
    free(block->last_writes);
    free(block->first_reads);
    free(block->local);
    free(block->local_writers);
    free(block);
    return finished;
}
