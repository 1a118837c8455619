/* What a compiled program needs at each run, whichever API replays it. */
#ifndef TENON_SDK_GPU_REPLAY_H
#define TENON_SDK_GPU_REPLAY_H

#include "sdk/gpu/program.h"

#define TENON_GPU_STRAY_BYTES 8

typedef struct tenon_gpu_replay {
    tenon_gpu_program plan;
    struct tenon_gpu_replay *next; /* of its device */
    uint32_t *words;               /* of the step */
    volatile uint32_t *stray;      /* the backend sets it: zeroed host memory that kernels can write */
    char running[160];             /* completes "while": a replay cannot tell which of its kernels failed */
} tenon_gpu_replay;

/* Joins the device's `list`. `replay` starts zeroed, must not move, and needs tenon_gpu_replay_free() either way. */
tenon_status tenon_gpu_replay_init(tenon_gpu_replay *replay, tenon_gpu_replay **list, const tenon_segment *segment,
                                   const tenon_gpu_traits *traits, tenon_fault *fault);

/* `*doing`, the device's description of its work, stops pointing into the replay. */
void tenon_gpu_replay_free(tenon_gpu_replay *replay, tenon_gpu_replay **list, const char **doing);

/* Checks the step, and writes `*bytes` of `words` for the backend to upload. */
tenon_status tenon_gpu_replay_take_step(tenon_gpu_replay *replay, const tenon_step *step, uint64_t *bytes,
                                        tenon_fault *fault);

/* Once the queue is empty: fails if a kernel met an id that was out of range. */
tenon_status tenon_gpu_check_strays(const tenon_gpu_replay *list, tenon_fault *fault);

#endif
