#include "device.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sdk/backend/range.h"
#include "sdk/checked.h"
#include "sdk/fault.h"
#include "sdk/os/memory.h"
#include "sdk/os/pages.h"
#include "sdk/os/system.h"
#include "sdk/sized.h"

static tenon_status check_index(uint32_t index, tenon_fault *fault)
{
    if (index > 0)
        return tenon_fail(fault, TENON_ERR_NOT_FOUND, "use the device \"cpu\"", "there is no CPU device number %u",
                          index);
    return TENON_OK;
}

static uint32_t default_threads(void)
{
    return (uint32_t)tenon_min(tenon_usable_cores(""), DEVICE_MOST_THREADS);
}

tenon_status device_describe(const tenon_core *core, uint32_t index, tenon_device_info *info, tenon_fault *fault)
{
    (void)core;
    TENON_TRY(check_index(index, fault));
    enum isa isa = ISA_PORTABLE;
    TENON_TRY(isa_choose(&isa, fault));

    char model[96];
    tenon_processor_name("", model, sizeof model);
    const uint32_t threads = default_threads();
    const tenon_system_memory memory = tenon_usable_memory("");

    info->flags = TENON_DEVICE_HOST_POOL;
    info->memory_total = memory.total;
    info->memory_free = memory.available;
    (void)snprintf(info->name, sizeof info->name, "cpu");
    (void)snprintf(info->description, sizeof info->description, "%s, %u thread%s, %s kernels", model, threads,
                   threads == 1 ? "" : "s", isa_name(isa));
    return TENON_OK;
}

static bool profile_is_wanted(void)
{
    const char *setting = secure_getenv("TENON_CPU_PROFILE");
    return setting && *setting && strcmp(setting, "0") != 0;
}

tenon_status device_open(const tenon_core *core, uint32_t index, const tenon_device_options *options,
                         tenon_device **device, tenon_fault *fault)
{
    *device = NULL;
    TENON_TRY(check_index(index, fault));
    tenon_device_options known;
    TENON_TRY(tenon_read_sized(&known, sizeof known, options, "tenon_device_options", fault));
    if (known.threads > DEVICE_MOST_THREADS)
        return tenon_fail(fault, TENON_ERR_LIMIT, "ask for no more threads than there are cores",
                          "%u threads are more than the limit of %u", known.threads, DEVICE_MOST_THREADS);

    tenon_device opened = {.core = core, .profiles = profile_is_wanted()};
    TENON_TRY(isa_choose(&opened.isa, fault));
    TENON_TRY(team_create(known.threads ? known.threads : default_threads(), &opened.team, fault));

    *device = tenon_allocate(1, sizeof **device);
    if (!*device) {
        team_free(opened.team);
        return tenon_fail_memory(fault, "the CPU device");
    }
    **device = opened;
    return TENON_OK;
}

void device_close(tenon_device *device)
{
    if (device)
        team_free(device->team);
    tenon_free(device);
}

tenon_status buffer_allocate(tenon_device *device, uint64_t bytes, tenon_buffer **buffer, tenon_fault *fault)
{
    (void)device;
    char *data = tenon_map_pages(bytes);
    *buffer = data ? tenon_allocate(1, sizeof **buffer) : NULL;
    if (!*buffer) {
        tenon_unmap_pages(data, bytes);
        return tenon_fail(fault, TENON_ERR_NO_MEMORY, "free some memory, or use a smaller model or context",
                          "out of memory for a buffer of %" PRIu64 " bytes", bytes);
    }
    **buffer = (tenon_buffer){.data = data, .bytes = bytes};
    return TENON_OK;
}

void buffer_release(tenon_device *device, tenon_buffer *buffer)
{
    (void)device;
    if (buffer)
        tenon_unmap_pages(buffer->data, buffer->bytes);
    tenon_free(buffer);
}

tenon_status buffer_check(const tenon_buffer *buffer, uint64_t offset, uint64_t bytes, tenon_fault *fault)
{
    return bytes > 0 ? tenon_check_range(buffer ? buffer->bytes : 0, offset, bytes, fault) : TENON_OK;
}

tenon_status buffer_write(tenon_device *device, tenon_buffer *buffer, uint64_t offset, const void *from, uint64_t bytes,
                          tenon_fault *fault)
{
    (void)device;
    TENON_TRY(buffer_check(buffer, offset, bytes, fault));
    if (bytes > 0)
        memmove(buffer->data + offset, from, bytes);
    return TENON_OK;
}

tenon_status buffer_read(tenon_device *device, tenon_buffer *buffer, uint64_t offset, void *to, uint64_t bytes,
                         tenon_fault *fault)
{
    (void)device;
    TENON_TRY(buffer_check(buffer, offset, bytes, fault));
    if (bytes > 0)
        memmove(to, buffer->data + offset, bytes);
    return TENON_OK;
}

tenon_status buffer_copy(tenon_device *device, tenon_buffer *to, uint64_t to_offset, tenon_buffer *from,
                         uint64_t from_offset, uint64_t bytes, tenon_fault *fault)
{
    TENON_TRY(buffer_check(to, to_offset, bytes, fault));
    return bytes > 0 ? buffer_read(device, from, from_offset, to->data + to_offset, bytes, fault) : TENON_OK;
}
