/* How much of the machine this process may use, within its control groups (v1 or v2, nested or not).
 * `root` is put before /proc and /sys: "" for this machine. What cannot be read sets no limit. */
#ifndef TENON_SDK_OS_SYSTEM_H
#define TENON_SDK_OS_SYSTEM_H

#include <stddef.h>
#include <stdint.h>

/* The physical cores that the calling thread may run on, or the quota if that is less. At least 1. */
uint32_t tenon_usable_cores(const char *root);

/* How many physical cores the numbered logical processors lie on. */
uint32_t tenon_physical_cores(const char *root, const uint32_t *processors, uint32_t count);

/* The processor time that the process may use, in cores, rounded up; UINT32_MAX if there is no quota. */
uint32_t tenon_core_quota(const char *root);

typedef struct tenon_system_memory {
    uint64_t total;
    uint64_t available; /* cached files count as available */
} tenon_system_memory;

tenon_system_memory tenon_usable_memory(const char *root);

/* The processor's model, cut to fit; "CPU" if the system doesn't tell. */
void tenon_processor_name(const char *root, char *name, size_t capacity);

#endif
