#include "sdk/os/system.h"

#include <limits.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sdk/checked.h"

#define MOST_PROCESSORS 4096
#define LINE_BYTES PATH_MAX
#define UNLIMITED UINT64_MAX

static FILE *open_in(const char *folder, const char *name)
{
    char path[PATH_MAX];
    const int length = snprintf(path, sizeof path, "%s/%s", folder, name);
    return length > 0 && (size_t)length < sizeof path ? fopen(path, "re") : NULL;
}

static bool read_line(FILE *file, char line[LINE_BYTES])
{
    if (!file || !fgets(line, LINE_BYTES, file))
        return false;
    line[strcspn(line, "\n")] = '\0';
    return true;
}

static void close_file(FILE *file)
{
    if (file)
        (void)fclose(file);
}

/* What follows `key` and its separator, on the first line that starts with it; NULL if none does. */
static const char *read_entry(const char *folder, const char *name, const char *key, char line[LINE_BYTES])
{
    FILE *file = open_in(folder, name);
    const char *entry = NULL;
    while (!entry && read_line(file, line)) {
        if (strncmp(line, key, strlen(key)) == 0)
            entry = line + strlen(key);
    }
    close_file(file);
    return entry ? entry + strspn(entry, " \t:") : NULL;
}

/* "max" and "-1", which mean no limit, are not numbers. */
static uint64_t number_or(const char *text, uint64_t fallback)
{
    return text && *text >= '0' && *text <= '9' ? strtoull(text, NULL, 10) : fallback;
}

static uint64_t read_number(const char *folder, const char *name, const char *key, uint64_t fallback)
{
    char line[LINE_BYTES];
    return number_or(read_entry(folder, name, key, line), fallback);
}

static bool list_has(const char *list, const char *item)
{
    while (*list) {
        const size_t length = strcspn(list, ",");
        if (length == strlen(item) && strncmp(list, item, length) == 0)
            return true;
        list += length + (list[length] == ',');
    }
    return false;
}

/* The folder of one control group, on the way from the process's own up to the highest that is mounted. */
struct group {
    bool unified; /* v2 */
    char folder[PATH_MAX];
    size_t mount_length;
};

/* Lines are ID:CONTROLLERS:PATH. A controller that v1 doesn't list belongs to v2, whose list is empty. */
static bool find_membership(const char *root, const char *controller, char path[LINE_BYTES], bool *unified)
{
    FILE *file = open_in(root, "proc/self/cgroup");
    char line[LINE_BYTES];
    bool found = false;
    while (read_line(file, line)) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        if (rest && (list_has(controllers, controller) || (!*controllers && !found))) {
            memcpy(path, rest, strlen(rest) + 1);
            *unified = !*controllers;
            found = true;
        }
    }
    close_file(file);
    return found;
}

struct mount {
    const char *top; /* the group that appears at `point` */
    const char *point;
    const char *type;
    const char *options;
};

/* Lines are ID PARENT DEVICE TOP POINT ... - TYPE SOURCE OPTIONS. */
static bool parse_mount(char *line, struct mount *mount)
{
    char *tail = strstr(line, " - ");
    if (!tail)
        return false;
    *tail = '\0';
    tail += strlen(" - ");

    for (int skipped = 0; skipped < 3; skipped++)
        strsep(&line, " ");
    mount->top = strsep(&line, " ");
    mount->point = strsep(&line, " ");
    mount->type = strsep(&tail, " ");
    strsep(&tail, " ");
    mount->options = tail;
    return mount->point && mount->options;
}

/* A container may see its group's whole path, though only that group is mounted. */
static const char *path_below(const char *path, const char *top)
{
    const size_t length = strcmp(top, "/") == 0 ? 0 : strlen(top);
    const bool below = strncmp(path, top, length) == 0 && path[length] == '/' && !strstr(path, "/..");
    return below ? path + length : "";
}

static bool find_group(const char *root, const char *controller, struct group *group)
{
    char path[LINE_BYTES];
    if (!find_membership(root, controller, path, &group->unified))
        return false;

    FILE *file = open_in(root, "proc/self/mountinfo");
    char line[LINE_BYTES];
    bool found = false;
    while (!found && read_line(file, line)) {
        struct mount mount;
        if (!parse_mount(line, &mount) || strcmp(mount.type, group->unified ? "cgroup2" : "cgroup") != 0)
            continue;
        if (!group->unified && !list_has(mount.options, controller))
            continue;
        const int length =
            snprintf(group->folder, sizeof group->folder, "%s%s%s", root, mount.point, path_below(path, mount.top));
        group->mount_length = strlen(root) + strlen(mount.point);
        found = length > 0 && (size_t)length < sizeof group->folder;
    }
    close_file(file);
    return found;
}

static bool go_to_parent(struct group *group)
{
    char *slash = strrchr(group->folder + group->mount_length, '/');
    if (slash)
        *slash = '\0';
    return slash != NULL;
}

static uint64_t quota_of(const struct group *group)
{
    uint64_t quota = 0;
    uint64_t period = 0;
    if (group->unified) {
        char line[LINE_BYTES];
        const char *both = read_entry(group->folder, "cpu.max", "", line);
        const char *space = both ? strchr(both, ' ') : NULL;
        quota = number_or(both, 0);
        period = space ? number_or(space + 1, 0) : 0;
    } else {
        quota = read_number(group->folder, "cpu.cfs_quota_us", "", 0);
        period = read_number(group->folder, "cpu.cfs_period_us", "", 0);
    }
    return quota > 0 && period > 0 ? tenon_divide_up(quota, period) : UNLIMITED;
}

uint32_t tenon_core_quota(const char *root)
{
    uint64_t cores = UINT32_MAX;
    struct group group;
    for (bool more = find_group(root, "cpu", &group); more; more = go_to_parent(&group))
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
        const uint64_t core = read_number(root, name, "", processors[i]) % MOST_PROCESSORS;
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

static void bound_memory(const struct group *group, tenon_system_memory *memory)
{
    static const struct memory_names v1 = {"memory.limit_in_bytes", NULL, "memory.usage_in_bytes", "total_active_file ",
                                           "total_inactive_file "};
    static const struct memory_names v2 = {"memory.max", "memory.high", "memory.current", "active_file ",
                                           "inactive_file "};
    const struct memory_names *names = group->unified ? &v2 : &v1;

    uint64_t limit = read_number(group->folder, names->limit, "", UNLIMITED);
    if (names->throttle)
        limit = tenon_min(limit, read_number(group->folder, names->throttle, "", UNLIMITED));
    const uint64_t usage = read_number(group->folder, names->usage, "", 0);
    const uint64_t cache = tenon_sum(read_number(group->folder, "memory.stat", names->active_cache, 0),
                                     read_number(group->folder, "memory.stat", names->inactive_cache, 0));
    const uint64_t held = usage - tenon_min(usage, cache);

    memory->total = tenon_min(memory->total, limit);
    memory->available = tenon_min(memory->available, limit - tenon_min(limit, held));
}

tenon_system_memory tenon_usable_memory(const char *root)
{
    const uint64_t installed = tenon_product((uint64_t)sysconf(_SC_PHYS_PAGES), (uint64_t)sysconf(_SC_PAGESIZE));
    const uint64_t total_kib = read_number(root, "proc/meminfo", "MemTotal:", installed / 1024);
    const uint64_t available_kib = read_number(root, "proc/meminfo", "MemAvailable:", total_kib);
    tenon_system_memory memory = {tenon_product(total_kib, 1024), tenon_product(available_kib, 1024)};

    struct group group;
    for (bool more = find_group(root, "memory", &group); more; more = go_to_parent(&group))
        bound_memory(&group, &memory);
    return memory;
}

void tenon_processor_name(const char *root, char *name, size_t capacity)
{
    char line[LINE_BYTES];
    const char *model = read_entry(root, "proc/cpuinfo", "model name", line);
    (void)snprintf(name, capacity, "%s", model && *model ? model : "CPU");
}
