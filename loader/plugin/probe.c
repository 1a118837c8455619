#include "plugin/probe.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sdk/checksum.h"
#include "sdk/os/cache.h"
#include "sdk/os/path.h"
#include "sdk/os/process.h"

#define SECONDS_VARIABLE "TENON_PROBE_SECONDS"
#define DEFAULT_SECONDS 30
#define MOST_SECONDS 3600

#define REMEDY_DRIVER "update the driver or the plugin, or choose another device"

static uint32_t time_limit(void)
{
    const char *text = secure_getenv(SECONDS_VARIABLE);
    const long seconds = text ? strtol(text, NULL, 10) : 0;
    if (seconds <= 0)
        return DEFAULT_SECONDS;
    return seconds < MOST_SECONDS ? (uint32_t)seconds : MOST_SECONDS;
}

/* The file that records a success of this build, with this driver, on this device. NULL if there is no cache. */
static const char *mark_path(tenon_arena *arena, const struct plugin *plugin, const tenon_device_info *info)
{
    uint64_t key = 0;
    const char *folder = tenon_cache_folder(arena, "probes");
    if (!folder || !tenon_file_stamp(plugin->path, &key))
        return NULL;
    key = tenon_checksum(info->driver, strlen(info->driver), key);
    key = tenon_checksum(info->description, strlen(info->description), key);
    key = tenon_checksum(info->uuid, sizeof info->uuid, key);
    key = tenon_checksum(&info->rank, sizeof info->rank, key);
    char name[17];
    snprintf(name, sizeof name, "%016" PRIx64, key);
    return tenon_path_join(arena, folder, name);
}

static tenon_status find_program(tenon_arena *arena, const struct registry *registry, const char **program,
                                 tenon_fault *why)
{
    for (const struct folder *folder = registry->folders; folder; folder = folder->next) {
        if (folder->reason)
            continue;
        *program = tenon_path_join(arena, folder->path, PROBE_PROGRAM);
        if (!*program)
            return tenon_fail_memory(why, "a path");
        if (tenon_path_kind(*program) == TENON_PATH_FILE)
            return TENON_OK;
    }
    return tenon_fail(why, TENON_ERR_NOT_FOUND, "install it", PROBE_PROGRAM " is in none of the plugin folders");
}

static tenon_status judge(const tenon_process_result *result, tenon_fault *verdict, uint32_t seconds, tenon_fault *why)
{
    if (result->end == TENON_PROCESS_TIMED_OUT)
        return tenon_fail(why, TENON_ERR_DEVICE, "if the device is only slow to start, raise " SECONDS_VARIABLE,
                          "its probe hung, and was stopped after %u s", seconds);
    if (result->end == TENON_PROCESS_SIGNALLED)
        return tenon_fail(why, TENON_ERR_DEVICE, REMEDY_DRIVER, "its probe crashed with signal %d", result->number);
    if (result->output_bytes != sizeof *verdict)
        return tenon_fail(why, TENON_ERR_DEVICE, REMEDY_DRIVER, "its probe crashed: it ended without a result");
    if (verdict->code == TENON_OK)
        return TENON_OK;
    tenon_fault_terminate(verdict);
    return tenon_fail(why, TENON_ERR_DEVICE, verdict->remedy[0] ? verdict->remedy : REMEDY_DRIVER,
                      "its probe failed: %s", verdict->cause);
}

static tenon_status probe_unless_marked(tenon_arena *arena, const struct registry *registry,
                                        const struct plugin *plugin, const struct device_choice *device,
                                        tenon_fault *why)
{
    const char *mark = mark_path(arena, plugin, &device->info);
    if (mark && tenon_path_kind(mark) == TENON_PATH_FILE)
        return TENON_OK;

    char index[12];
    snprintf(index, sizeof index, "%u", device->index);
    const char *arguments[] = {NULL, plugin->path, index, NULL};
    const uint32_t seconds = time_limit();
    tenon_process_result result;
    tenon_fault verdict;
    if (find_program(arena, registry, &arguments[0], why) != TENON_OK ||
        tenon_run_process(arguments, seconds, &verdict, sizeof verdict, &result, why) != TENON_OK) {
        tenon_notice(registry->core, "%s (backend %s) is used unprobed: %s", device->info.name, device->plugin,
                     why->cause);
        return TENON_OK;
    }
    TENON_TRY(judge(&result, &verdict, seconds, why));
    if (mark)
        tenon_leave_mark(mark);
    return TENON_OK;
}

tenon_status probe_device(const struct registry *registry, const struct plugin *plugin,
                          const struct device_choice *device, tenon_fault *why)
{
    if (!device->info.driver[0])
        return TENON_OK;
    tenon_arena arena = {0};
    const tenon_status status = probe_unless_marked(&arena, registry, plugin, device, why);
    tenon_arena_free(&arena);
    return status;
}
