/* The driver and the devices to play, from the environment (docs/gpu-testing.md). */
#ifndef CUDA_EMU_DRIVER_PROFILE_H
#define CUDA_EMU_DRIVER_PROFILE_H

#include <stdbool.h>
#include <stdint.h>

enum { MAX_GPUS = 16 };

struct gpu {
    uint32_t sm; /* 86 for compute capability 8.6 */
    bool is_tegra;
    bool is_integrated;
    uint32_t multiprocessors;
    uint32_t max_shared; /* of a block that asks for it */
    uint64_t memory;
};

enum mishap { MISHAP_NONE, MISHAP_CRASH, MISHAP_HANG, MISHAP_WRONG, MISHAP_FAULT };

struct profile {
    int version;
    bool is_stub;
    int init_error;
    struct gpu gpus[MAX_GPUS];
    int gpu_count;
    bool allows_unwritten;
    bool loads_eagerly;
    uint64_t branch_limit;

    char failing_name[64]; /* empty: calls of any name count */
    uint64_t failing_call; /* from 1 */
    enum mishap mishap;
    uint64_t mishap_toolkit; /* 12 or 13; 0 for both */
    uint64_t mishap_launch;  /* the first launch that suffers it */
};

/* Ends the process if a setting makes no sense. */
void read_profile(struct profile *profile);

#endif
