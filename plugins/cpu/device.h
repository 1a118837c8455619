/* The processor as a device, and its memory. The functions are those of tenon_backend. */
#ifndef TENON_CPU_DEVICE_H
#define TENON_CPU_DEVICE_H

#include <tenon/plugin/backend.h>

#include "isa.h"
#include "team.h"

#define DEVICE_MOST_THREADS 1024u

struct tenon_device {
    const tenon_core *core;
    struct team *team;
    enum isa isa;
    bool profiles;
};

struct tenon_buffer {
    char *data;
    uint64_t bytes;
};

tenon_status device_describe(const tenon_core *core, uint32_t index, tenon_device_info *info, tenon_fault *fault);
tenon_status device_open(const tenon_core *core, uint32_t index, const tenon_device_options *options,
                         tenon_device **device, tenon_fault *fault);
void device_close(tenon_device *device);

tenon_status buffer_allocate(tenon_device *device, uint64_t bytes, tenon_buffer **buffer, tenon_fault *fault);
void buffer_release(tenon_device *device, tenon_buffer *buffer);
tenon_status buffer_write(tenon_device *device, tenon_buffer *buffer, uint64_t offset, const void *from, uint64_t bytes,
                          tenon_fault *fault);
tenon_status buffer_read(tenon_device *device, tenon_buffer *buffer, uint64_t offset, void *to, uint64_t bytes,
                         tenon_fault *fault);
tenon_status buffer_copy(tenon_device *device, tenon_buffer *to, uint64_t to_offset, tenon_buffer *from,
                         uint64_t from_offset, uint64_t bytes, tenon_fault *fault);

/* Fails unless the buffer has `bytes` at `offset`. No bytes need no buffer. */
tenon_status buffer_check(const tenon_buffer *buffer, uint64_t offset, uint64_t bytes, tenon_fault *fault);

#endif
