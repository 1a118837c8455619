/* A device that behaves like a GPU: its memory is small, nothing happens until wait(), and it declines what it is
 * told to. The CPU backend does the work. */
#include "remote.h"

#include <stdio.h>
#include <string.h>

#include "sdk/fault.h"

#define MOST_QUEUED 256
#define MOST_BUFFERS 16

struct command {
    tenon_program *program; /* for a run; otherwise it is a write from, or a read to, the host */
    const tenon_step *step;
    const void *from;
    void *to;
    tenon_buffer *buffer;
    uint64_t offset;
    uint64_t bytes;
};

static struct remote_control control;
static struct command queue[MOST_QUEUED];
static uint64_t queued;
static struct {
    tenon_buffer *buffer;
    uint64_t bytes;
} buffers[MOST_BUFFERS];

static tenon_status describe_device(const tenon_core *core, uint32_t index, tenon_device_info *info, tenon_fault *fault)
{
    (void)core;
    if (index > 0 || !control.cpu)
        return tenon_fail(fault, TENON_ERR_NOT_FOUND, "connect it", "there is no such remote device");
    snprintf(info->name, sizeof info->name, "remote:0");
    info->flags = TENON_DEVICE_BY_NAME;
    info->memory_total = control.memory;
    info->memory_free = control.memory - control.allocated;
    return TENON_OK;
}

static uint32_t supports(tenon_device *device, const tenon_node *node)
{
    return !node->kernel && !strstr(control.declined, node->op) && control.cpu->supports(device, node);
}

/* It cannot reach the host's mapping, so it borrows nothing. */
static tenon_status plan_weight(tenon_device *device, const tenon_weight *weight, uint64_t *layout, uint64_t *bytes,
                                tenon_fault *fault)
{
    tenon_weight unmapped = *weight;
    unmapped.mapped = NULL;
    return control.cpu->plan_weight(device, &unmapped, layout, bytes, fault);
}

static tenon_status allocate(tenon_device *device, uint64_t bytes, tenon_buffer **buffer, tenon_fault *fault)
{
    size_t entry = 0;
    while (entry < MOST_BUFFERS && buffers[entry].buffer)
        entry++;
    if (entry == MOST_BUFFERS || bytes > control.memory - control.allocated)
        return tenon_fail_memory(fault, "a remote buffer");
    TENON_TRY(control.cpu->allocate(device, bytes, buffer, fault));
    buffers[entry].buffer = *buffer;
    buffers[entry].bytes = bytes;
    control.allocated += bytes;
    return TENON_OK;
}

static void release(tenon_device *device, tenon_buffer *buffer)
{
    for (size_t entry = 0; entry < MOST_BUFFERS; entry++) {
        if (buffers[entry].buffer == buffer) {
            buffers[entry].buffer = NULL;
            control.allocated -= buffers[entry].bytes;
        }
    }
    control.cpu->release(device, buffer);
}

static tenon_status enqueue(struct command command, tenon_fault *fault)
{
    if (queued == MOST_QUEUED)
        return tenon_fail(fault, TENON_ERR_DEVICE, "wait more often", "the queue is full");
    queue[queued++] = command;
    return TENON_OK;
}

static tenon_status queue_write(tenon_device *device, tenon_buffer *buffer, uint64_t offset, const void *from,
                                uint64_t bytes, tenon_fault *fault)
{
    (void)device;
    return enqueue((struct command){.from = from, .buffer = buffer, .offset = offset, .bytes = bytes}, fault);
}

static tenon_status queue_read(tenon_device *device, tenon_buffer *buffer, uint64_t offset, void *to, uint64_t bytes,
                               tenon_fault *fault)
{
    (void)device;
    return enqueue((struct command){.to = to, .buffer = buffer, .offset = offset, .bytes = bytes}, fault);
}

static tenon_status queue_run(tenon_device *device, tenon_program *program, const tenon_step *step, tenon_fault *fault)
{
    (void)device;
    return enqueue((struct command){.program = program, .step = step}, fault);
}

static uint64_t fence(tenon_device *device)
{
    (void)device;
    return queued;
}

/* A run fails only after it has changed the state, which is the harder case. */
static tenon_status obey(tenon_device *device, const struct command *command, tenon_fault *fault)
{
    if (command->from)
        return control.cpu->write(device, command->buffer, command->offset, command->from, command->bytes, fault);
    if (command->to)
        return control.cpu->read(device, command->buffer, command->offset, command->to, command->bytes, fault);
    TENON_TRY(control.cpu->run(device, command->program, command->step, fault));
    if (control.runs_before_failure >= 0 && control.runs_before_failure-- == 0)
        return tenon_fail(fault, TENON_ERR_DEVICE, "plug it in", "the cable came loose");
    return TENON_OK;
}

static tenon_status wait_for(tenon_device *device, uint64_t end, tenon_fault *fault)
{
    queued = 0;
    for (uint64_t i = 0; i < end; i++)
        TENON_TRY(obey(device, &queue[i], fault));
    return TENON_OK;
}

const void *tenon_plugin_table(const char *name)
{
    static tenon_backend backend;
    if (strcmp(name, REMOTE_CONTROL_TABLE) == 0)
        return &control;
    if (strcmp(name, TENON_BACKEND_TABLE) != 0 || !control.cpu)
        return NULL;
    backend = *control.cpu;
    backend.describe_device = describe_device;
    backend.supports = supports;
    backend.plan_weight = plan_weight;
    backend.allocate = allocate;
    backend.release = release;
    backend.write = queue_write;
    backend.read = queue_read;
    backend.run = queue_run;
    backend.fence = fence;
    backend.wait = wait_for;
    return &backend;
}
