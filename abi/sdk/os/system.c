#include "sdk/os/system.h"

#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "sdk/checked.h"
#include "sdk/os/control_group.h"
#include "sdk/os/system_file.h"

#define MOST_PROCESSORS 4096
#define UNLIMITED UINT64_MAX

static uint64_t quota_of(const tenon_control_group *group)
{
    uint64_t quota = 0;
    uint64_t period = 0;
    if (group->unified) {
        char line[TENON_LINE_BYTES];
        const char *both = tenon_read_system_entry(group->folder, "cpu.max", "", line);
        const char *space = both ? strchr(both, ' ') : NULL;
        quota = tenon_system_number_or(both, 0);
        period = space ? tenon_system_number_or(space + 1, 0) : 0;
    } else {
        quota = tenon_read_system_number(group->folder, "cpu.cfs_quota_us", "", 0);
        period = tenon_read_system_number(group->folder, "cpu.cfs_period_us", "", 0);
    }
    return quota > 0 && period > 0 ? tenon_divide_up(quota, period) : UNLIMITED;
}

uint32_t tenon_core_quota(const char *root)
{
    uint64_t cores = UINT32_MAX;
    tenon_control_group group;
    for (bool more = tenon_find_control_group(root, "cpu", &group); more; more = tenon_go_to_parent_group(&group))
        cores = tenon_min(cores, quota_of(&group));
    return (uint32_t)cores;
}

uint32_t tenon_physical_cores(const char *root, const uint32_t *processors, uint32_t count)
{
    bool seen[MOST_PROCESSORS] = {false};
    uint32_t cores = 0;
    for (uint32_t i = 0; i < count; i++) {
        /* A core is known by the first of its processors. */
        char name[80];
        (void)snprintf(name, sizeof name, "sys/devices/system/cpu/cpu%u/topology/thread_siblings_list", processors[i]);
        const uint64_t core = tenon_read_system_number(root, name, "", processors[i]) % MOST_PROCESSORS;
        cores += !seen[core];
        seen[core] = true;
    }
    return cores;
}

uint32_t tenon_usable_cores(const char *root)
{
    cpu_set_t allowed[MOST_PROCESSORS / CPU_SETSIZE];
    if (sched_getaffinity(0, sizeof allowed, allowed) != 0)
        return 1;

    uint32_t processors[MOST_PROCESSORS] = {0};
    uint32_t count = 0;
    for (uint32_t processor = 0; processor < MOST_PROCESSORS; processor++) {
        if (CPU_ISSET_S(processor, sizeof allowed, allowed))
            processors[count++] = processor;
    }
    return (uint32_t)tenon_max(1, tenon_min(tenon_physical_cores(root, processors, count), tenon_core_quota(root)));
}

struct memory_names {
    const char *limit;
    const char *throttle;
    const char *usage;
    const char *active_cache;
    const char *inactive_cache;
};

static void bound_memory(const tenon_control_group *group, tenon_system_memory *memory)
{
    static const struct memory_names v1 = {"memory.limit_in_bytes", NULL, "memory.usage_in_bytes", "total_active_file ",
                                           "total_inactive_file "};
    static const struct memory_names v2 = {"memory.max", "memory.high", "memory.current", "active_file ",
                                           "inactive_file "};
    const struct memory_names *names = group->unified ? &v2 : &v1;

    uint64_t limit = tenon_read_system_number(group->folder, names->limit, "", UNLIMITED);
    if (names->throttle)
        limit = tenon_min(limit, tenon_read_system_number(group->folder, names->throttle, "", UNLIMITED));
    const uint64_t usage = tenon_read_system_number(group->folder, names->usage, "", 0);
    const uint64_t cache = tenon_sum(tenon_read_system_number(group->folder, "memory.stat", names->active_cache, 0),
                                     tenon_read_system_number(group->folder, "memory.stat", names->inactive_cache, 0));
    const uint64_t held = usage - tenon_min(usage, cache);

    memory->total = tenon_min(memory->total, limit);
    memory->available = tenon_min(memory->available, limit - tenon_min(limit, held));
}

tenon_system_memory tenon_usable_memory(const char *root)
{
    const uint64_t installed = tenon_product((uint64_t)sysconf(_SC_PHYS_PAGES), (uint64_t)sysconf(_SC_PAGESIZE));
    const uint64_t total_kib = tenon_read_system_number(root, "proc/meminfo", "MemTotal:", installed / 1024);
    const uint64_t available_kib = tenon_read_system_number(root, "proc/meminfo", "MemAvailable:", total_kib);
    tenon_system_memory memory = {tenon_product(total_kib, 1024), tenon_product(available_kib, 1024)};

    tenon_control_group group;
    for (bool more = tenon_find_control_group(root, "memory", &group); more; more = tenon_go_to_parent_group(&group))
        bound_memory(&group, &memory);
    return memory;
}

void tenon_processor_name(const char *root, char *name, size_t capacity)
{
    char line[TENON_LINE_BYTES];
    const char *model = tenon_read_system_entry(root, "proc/cpuinfo", "model name", line);
    (void)snprintf(name, capacity, "%s", model && *model ? model : "CPU");
}
