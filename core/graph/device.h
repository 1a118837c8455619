/* The open devices of a model, and their memory. */
#ifndef TENON_CORE_GRAPH_DEVICE_H
#define TENON_CORE_GRAPH_DEVICE_H

#include "plugin/registry.h"

/* Sixteen, and the host. */
#define MOST_DEVICES 17

#define HOST_DEVICE_NAME "cpu"

struct device {
    struct device_choice choice;
    const tenon_backend *backend;
    tenon_device *handle;
};

/* The first is the one that was asked for, and the host is always among them. */
struct devices {
    struct registry *registry;
    const tenon_core *core;
    uint32_t threads;
    struct device list[MOST_DEVICES];
    uint32_t count;
    uint32_t host;
    bool has_siblings; /* devices_open_siblings() has run */
};

/* Opens the devices in `names`, which has commas between them, or for NULL the best. Then the host, unless that was it.
 * Needs devices_close() either way. */
tenon_status devices_open(struct devices *devices, const char *names, tenon_fault *fault);

/* Once: opens the other devices of the first one's family that have memory of their own, or tells why not. */
void devices_open_siblings(struct devices *devices);

void devices_close(struct devices *devices);

const char *device_name(const struct device *device);
bool device_is_host(const struct device *device);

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
