/* A runtime: the plugins that were found, and the devices that they offer. */
#ifndef TENON_RUNTIME_H
#define TENON_RUNTIME_H

#include <tenon/base.h>

typedef struct tenon_runtime tenon_runtime;

typedef struct tenon_runtime_options {
    uint32_t size;

    /* Searched first, then TENON_PLUGIN_PATH, the user's data folder and `tenon/` beside the library. */
    uint32_t plugin_folder_count;
    const char *const *plugin_folders;

    /* Hears of every fallback and warning, on the thread of the call that met it. It must not call
     * the library. Both pointers are kept. */
    void (*notice)(void *user, const char *text, uint64_t text_len);
    void *notice_user;
} tenon_runtime_options;

/* Searches for plugins and reads their manifests, without running any of their code.
 * `options` may be NULL. Runtimes are independent of each other. [any thread] */
TENON_API tenon_status tenon_runtime_create(const tenon_runtime_options *options, tenon_runtime **runtime,
                                            tenon_error **error);

/* Gives up the caller's handle. What was opened from the runtime stays usable. Accepts NULL. [any thread] */
TENON_API void tenon_runtime_free(tenon_runtime *runtime);

/* Reports, as JSON, the folders that were searched and every file that was considered:
 *   {"folders": [{"path", "origin", "found", "reason"}],
 *    "plugins": [{"path", "kind", "name", "version", "serves": [...], "toolkit", "least_driver", "targets",
 *                 "usable", "reason", "remedy"}]}
 * Opens each usable plugin, so that a missing library shows up as a reason. [any thread, concurrently] */
TENON_API tenon_status tenon_runtime_plugins(tenon_runtime *runtime, tenon_text **json, tenon_error **error);

/* Reports the devices as JSON, the best first:
 *   [{"name", "description", "driver", "plugin", "memory_total", "memory_free",
 *     "rejected": [{"plugin", "path", "device", "reason", "remedy"}]}]
 * Probes each GPU that has not passed before, which can take seconds. [any thread, concurrently] */
TENON_API tenon_status tenon_runtime_devices(tenon_runtime *runtime, tenon_text **json, tenon_error **error);

#endif
