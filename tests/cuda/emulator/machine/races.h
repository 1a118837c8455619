/* Races in shared memory. A clock ticks at each barrier and __syncwarp(), and each byte keeps the time and the thread
 * of its last write and of the first read since the last barrier. Two accesses by different threads, one of them a
 * write, race unless a barrier lies between them or, within a warp, a __syncwarp(). */
#ifndef CUDA_EMU_MACHINE_RACES_H
#define CUDA_EMU_MACHINE_RACES_H

#include "machine/access.h"

void forget_accesses(struct block *block);
void synchronize_block(struct block *block);
void synchronize_warp(struct warp *warp);

void note_shared_reads(struct warp *warp, const struct span *span, unsigned size);

/* Writes after checking. Threads may write the same value to the same place. */
void write_shared(struct warp *warp, uint32_t lane, uint64_t offset, const uint8_t *bytes, unsigned size);

/* Between these two, any access to the bytes is a fault. */
void start_shared_copy(struct warp *warp, uint32_t lane, uint64_t offset, unsigned size);
void finish_shared_copy(struct warp *warp, const struct pending_copy *copy);

#endif
