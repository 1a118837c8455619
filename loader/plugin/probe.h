/* Trying a backend on a device in a child process, so that a crash or a hang costs only that candidate. */
#ifndef TENON_LOADER_PLUGIN_PROBE_H
#define TENON_LOADER_PLUGIN_PROBE_H

#include "plugin/search.h"

/* The program takes a plugin's path and a device's index, and writes one tenon_fault, whose code may be TENON_OK. */
#define PROBE_PROGRAM "tenon-probe"

/* Passes at once a device without a driver, and one that has passed before. If the probe cannot be run, the device
 * passes with a notice. */
tenon_status probe_device(const struct registry *registry, const struct plugin *plugin,
                          const struct device_choice *device, tenon_fault *why);

#endif
