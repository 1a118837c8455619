/* The open devices of a model, and their memory. */
#ifndef TENON_CORE_GRAPH_DEVICE_H
#define TENON_CORE_GRAPH_DEVICE_H

#include "plugin/registry.h"

#define MOST_DEVICES 2

struct device {
    struct device_choice choice;
    const tenon_backend *backend;
    tenon_device *handle;
};

/* The first is the one that was asked for. The host joins it only if some node needs it. */
struct devices {
    struct registry *registry;
    const tenon_core *core;
    uint32_t threads;
    struct device list[MOST_DEVICES];
    uint32_t count;
};

/* Sets `*index` to the device called `name` (NULL: the best), opening it unless it is open. */
tenon_status devices_open(struct devices *devices, const char *name, uint32_t *index, tenon_fault *fault);
void devices_close(struct devices *devices);

bool device_supports(const struct device *device, const tenon_node *node);

/* Gives NULL for 0 bytes, which device_release() accepts. */
tenon_status device_allocate(const struct device *device, uint64_t bytes, tenon_buffer **buffer, tenon_fault *fault);
void device_release(const struct device *device, tenon_buffer **buffer);

/* Waits for everything that is queued. */
tenon_status device_finish(const struct device *device, tenon_fault *fault);

/* Passes `status` on, after naming the device and its plugin in a failure. */
tenon_status device_blame(const struct device *device, tenon_status status, tenon_fault *fault);

/* Takes `bytes` from the end of a buffer that is being laid out, and returns their offset. */
uint64_t reserve_bytes(uint64_t *buffer_bytes, uint64_t bytes);

#endif
