#include "graph/device.h"

#include <string.h>

#include "plugin/offers.h"
#include "sdk/checked.h"
#include "sdk/fault.h"

const char *device_name(const struct device *device)
{
    return device->choice.info.name;
}

static bool is_host(const struct device_choice *choice)
{
    return strcmp(choice->info.name, HOST_DEVICE_NAME) == 0;
}

bool device_is_host(const struct device *device)
{
    return is_host(&device->choice);
}

static tenon_status explain(tenon_status status, tenon_fault *fault)
{
    if (status != TENON_OK && fault->code != status)
        tenon_fault_set(fault, status, TENON_REMEDY_BACKEND, "it failed and gave no reason");
    return status;
}

static tenon_status open_choice(void *user, const struct device_choice *choice, tenon_fault *fault)
{
    struct devices *devices = user;
    const bool host_is_to_come = !is_host(choice) && !devices->has_siblings;
    if (devices->count + host_is_to_come >= MOST_DEVICES)
        return tenon_fail(fault, TENON_ERR_LIMIT, "use fewer devices",
                          "a model runs on at most %d devices and the host", MOST_DEVICES - 1);
    struct device *device = &devices->list[devices->count];
    device->choice = *choice;
    device->backend = &device->choice.backend;
    const tenon_device_options options = {.size = sizeof options, .threads = devices->threads};
    const tenon_status status =
        device->backend->open_device(devices->core, choice->index, &options, &device->handle, fault);
    devices->count += status == TENON_OK;
    return explain(status, fault);
}

static tenon_status open_one(struct devices *devices, const char *name, tenon_fault *fault)
{
    return registry_choose_device(devices->registry, name, &(struct device_taker){open_choice, devices}, fault);
}

static tenon_status open_one_of_several(struct devices *devices, const char *start, size_t length, tenon_fault *fault)
{
    char name[sizeof devices->list->choice.info.name + 1] = {0}; /* so that a name that is cut matches none */
    memcpy(name, start, tenon_min(length, sizeof name - 1));
    TENON_TRY(open_one(devices, name, fault));
    const struct device_choice *added = &devices->list[devices->count - 1].choice;
    if (is_host(added))
        return tenon_fail(fault, TENON_ERR_INVALID, "leave it out, and say how many layers run off the host (-ngl)",
                          "%s cannot be one of several devices: it takes the layers that the others leave", name);
    for (uint32_t d = 0; d + 1 < devices->count; d++) {
        if (is_same_device(&devices->list[d].choice.info, &added->info))
            return tenon_fail(fault, TENON_ERR_INVALID, "name each device once", "%s is named twice",
                              device_name(&devices->list[d]));
    }
    return TENON_OK;
}

static tenon_status open_named(struct devices *devices, const char *names, tenon_fault *fault)
{
    if (!names || !strchr(names, ','))
        return open_one(devices, names, fault);
    for (;;) {
        const size_t length = strcspn(names, ",");
        TENON_TRY(open_one_of_several(devices, names, length, fault));
        if (names[length] == '\0')
            return TENON_OK;
        names += length + 1;
    }
}

tenon_status devices_open(struct devices *devices, const char *names, tenon_fault *fault)
{
    TENON_TRY(open_named(devices, names, fault));
    if (is_host(&devices->list[0].choice))
        return TENON_OK;
    devices->host = devices->count;
    const tenon_status status = open_named(devices, HOST_DEVICE_NAME, fault);
    if (status != TENON_OK)
        tenon_fault_locate(fault, "the host has to look up the tokens");
    return status;
}

void devices_open_siblings(struct devices *devices)
{
    const struct device_choice *first = &devices->list[0].choice;
    if (devices->has_siblings || is_host(first))
        return;
    devices->has_siblings = true;
    registry_choose_siblings(devices->registry, first, &(struct device_taker){open_choice, devices});
}

void devices_close(struct devices *devices)
{
    while (devices->count > 0) {
        const struct device *device = &devices->list[--devices->count];
        device->backend->close_device(device->handle);
    }
}

bool device_supports(const struct device *device, const tenon_node *node)
{
    return device->backend->supports(device->handle, node) != 0;
}

tenon_status device_allocate(const struct device *device, uint64_t bytes, tenon_buffer **buffer, tenon_fault *fault)
{
    *buffer = NULL;
    if (bytes == 0)
        return TENON_OK;
    tenon_buffer *allocated = NULL;
    TENON_TRY(device_blame(device, device->backend->allocate(device->handle, bytes, &allocated, fault), fault));
    *buffer = allocated;
    return TENON_OK;
}

void device_release(const struct device *device, tenon_buffer **buffer)
{
    if (*buffer)
        device->backend->release(device->handle, *buffer);
    *buffer = NULL;
}

tenon_status device_finish(const struct device *device, tenon_fault *fault)
{
    const tenon_backend *backend = device->backend;
    if (!backend->fence || !backend->wait)
        return TENON_OK;
    return device_blame(device, backend->wait(device->handle, backend->fence(device->handle), fault), fault);
}

tenon_status device_blame(const struct device *device, tenon_status status, tenon_fault *fault)
{
    if (explain(status, fault) != TENON_OK)
        tenon_fault_locate(fault, "device %s (backend %s)", device->choice.info.name, device->choice.plugin);
    return status;
}

uint64_t reserve_bytes(uint64_t *buffer_bytes, uint64_t bytes)
{
    const uint64_t offset = *buffer_bytes;
    *buffer_bytes = tenon_sum(offset, tenon_round_up(bytes, TENON_BUFFER_ALIGNMENT));
    return offset;
}
