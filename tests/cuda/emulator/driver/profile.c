#include "driver/profile.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *setting(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

static _Noreturn void refuse(const char *name)
{
    fprintf(stderr, "cuda-emu: %s=%s makes no sense; see docs/gpu-testing.md\n", name, setting(name, ""));
    _Exit(2);
}

/* Reads the number at `*text`, and goes past a comma after it. */
static uint64_t next_number(const char *name, const char **text)
{
    char *end = NULL;
    const uint64_t number = strtoull(*text, &end, 10);
    if (end == *text || (*end && *end != ','))
        refuse(name);
    *text = end + (*end == ',');
    return number;
}

static uint64_t number_setting(const char *name, uint64_t otherwise)
{
    const char *text = setting(name, NULL);
    return text ? next_number(name, &text) : otherwise;
}

/* From the table of compute capabilities in the CUDA programming guide. */
static uint32_t max_shared_of(uint32_t sm)
{
    uint32_t kib = 99;
    if (sm < 70)
        kib = 48;
    else if (sm < 75)
        kib = 96;
    else if (sm == 75)
        kib = 64;
    else if (sm == 80 || sm == 87)
        kib = 163;
    else if (sm >= 90 && sm < 120)
        kib = 227;
    return kib * 1024;
}

static void read_gpus(struct profile *profile)
{
    const char *list = setting("CUDA_EMU_SM", "80");
    const char *memories = setting("CUDA_EMU_MEMORY", "8589934592");
    uint64_t memory = 0;
    while (*list && strcmp(list, "none") != 0) {
        if (profile->gpu_count == MAX_GPUS)
            refuse("CUDA_EMU_SM");
        struct gpu *gpu = &profile->gpus[profile->gpu_count++];
        const uint32_t sm = (uint32_t)next_number("CUDA_EMU_SM", &list);
        memory = *memories ? next_number("CUDA_EMU_MEMORY", &memories) : memory;
        gpu->sm = sm;
        gpu->memory = memory;
        gpu->is_tegra = sm == 53 || sm == 62 || sm == 72 || sm == 87 || sm == 101 || sm == 110;
        gpu->is_integrated = number_setting("CUDA_EMU_INTEGRATED", gpu->is_tegra || sm == 121);
        gpu->multiprocessors = (uint32_t)number_setting("CUDA_EMU_MULTIPROCESSORS", 4);
        gpu->max_shared = max_shared_of(sm);
    }
}

static void read_failures(struct profile *profile)
{
    const char *failing = setting("CUDA_EMU_FAIL", "0");
    const char *colon = strchr(failing, ':');
    if (colon) {
        snprintf(profile->failing_name, sizeof profile->failing_name, "%.*s", (int)(colon - failing), failing);
        failing = colon + 1;
    }
    profile->failing_call = next_number("CUDA_EMU_FAIL", &failing);

    static const char *const mishaps[] = {"none", "crash", "hang", "wrong", "fault"};
    while (strcmp(mishaps[profile->mishap], setting("CUDA_EMU_MISHAP", "none")) != 0)
        if (profile->mishap++ == MISHAP_FAULT)
            refuse("CUDA_EMU_MISHAP");
    profile->mishap_toolkit = number_setting("CUDA_EMU_MISHAP_TOOLKIT", 0);
    profile->mishap_launch = number_setting("CUDA_EMU_MISHAP_LAUNCH", 1);
}

void read_profile(struct profile *profile)
{
    profile->is_stub = strcmp(setting("CUDA_EMU_DRIVER", ""), "stub") == 0;
    profile->version = profile->is_stub ? 13000 : (int)number_setting("CUDA_EMU_DRIVER", 13000);
    profile->init_error = (int)number_setting("CUDA_EMU_INIT_ERROR", 0);
    profile->allows_unwritten = strcmp(setting("CUDA_EMU_UNWRITTEN", ""), "allow") == 0;
    profile->loads_eagerly = strcmp(setting("CUDA_MODULE_LOADING", ""), "EAGER") == 0;
    profile->branch_limit = number_setting("CUDA_EMU_BRANCH_LIMIT", 1000000000);
    read_gpus(profile);
    read_failures(profile);
}
