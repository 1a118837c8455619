/* Going through the backends of a registry, and through their devices. */
#ifndef TENON_LOADER_PLUGIN_BACKENDS_H
#define TENON_LOADER_PLUGIN_BACKENDS_H

#include "plugin/search.h"

/* The backend after `previous`, or the first for NULL: by falling priority, then in the order of the search. */
const struct plugin *backend_after(const struct registry *registry, const struct plugin *previous);

/* Whether a backend serves the family of a device: the part of its name before any colon. */
bool backend_serves_device(const struct plugin *plugin, const char *name);

/* Opens a backend that is not hidden, and describes its first device. If it has none, `why` says so. */
tenon_status backend_first_device(const struct registry *registry, const struct plugin *plugin,
                                  struct device_choice *device, tenon_fault *why);

/* Moves on to the backend's next device. TENON_ERR_NOT_FOUND after the last. */
tenon_status backend_next_device(const struct registry *registry, struct device_choice *device, tenon_fault *why);

#endif
