/* Devices that behave like GPUs: their memory is small and their own, nothing happens until wait(), and they decline
 * what they are told to. The CPU backend does the work. For one thread at a time. */
#include "remote.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "sdk/fault.h"
#include "sdk/shape.h"
#include "sdk/types/types.h"

#define MOST_QUEUED 256
#define MOST_BUFFERS 64
#define MOST_OPEN 32

/* A run, a write from the host, a read to it, or else a copy from `source`. */
struct command {
    tenon_program *program;
    const tenon_step *step;
    const void *from;
    void *to;
    tenon_buffer *source;
    uint64_t source_offset;
    tenon_buffer *buffer;
    uint64_t offset;
    uint64_t bytes;
};

struct allocation {
    tenon_buffer *buffer;
    uint64_t bytes;
};

struct tenon_device {
    struct remote_device *remote; /* NULL while it is closed */
    tenon_device *cpu;
    struct command queue[MOST_QUEUED];
    uint64_t queued;
    struct allocation allocations[MOST_BUFFERS];
};

static struct remote_control control;
static tenon_device opened[MOST_OPEN];

static bool is_host(const tenon_device *device)
{
    return strcmp(device->remote->name, "cpu") == 0;
}

static uint64_t free_bytes(const struct remote_device *remote)
{
    const uint64_t used = remote->used_by_others + remote->allocated + (remote->allocated > 0 ? remote->reserve : 0);
    return used < remote->memory ? remote->memory - used : 0;
}

static tenon_status describe_device(const tenon_core *core, uint32_t index, tenon_device_info *info, tenon_fault *fault)
{
    (void)core;
    if (index >= MOST_REMOTE_DEVICES || !control.devices[index].name)
        return tenon_fail(fault, TENON_ERR_NOT_FOUND, "connect it", "there is no such remote device");
    const struct remote_device *remote = &control.devices[index];
    snprintf(info->name, sizeof info->name, "%s", remote->name);
    info->flags = remote->flags;
    info->memory_total = remote->memory;
    info->memory_free = free_bytes(remote);
    info->memory_reserve = remote->reserve;
    return TENON_OK;
}

static tenon_status open_device(const tenon_core *core, uint32_t index, const tenon_device_options *options,
                                tenon_device **device, tenon_fault *fault)
{
    size_t vacant = 0;
    while (vacant < MOST_OPEN && opened[vacant].remote)
        vacant++;
    if (vacant == MOST_OPEN || control.devices[index].memory == 0)
        return tenon_fail(fault, TENON_ERR_DEVICE, "try later", "it does not answer");
    *device = &opened[vacant];
    TENON_TRY(control.cpu->open_device(core, 0, options, &(*device)->cpu, fault));
    (*device)->remote = &control.devices[index];
    (*device)->remote->open_count++;
    return TENON_OK;
}

static void close_device(tenon_device *device)
{
    control.cpu->close_device(device->cpu);
    device->remote->open_count--;
    device->remote = NULL;
}

static uint32_t supports(tenon_device *device, const tenon_node *node)
{
    const char *declined = device->remote->declined;
    return (!node->kernel || is_host(device)) && !(declined && strstr(declined, node->op)) &&
           control.cpu->supports(device->cpu, node);
}

/* Only the host can reach the mapping. */
static tenon_status plan_weight(tenon_device *device, const tenon_weight *weight, uint64_t *layout, uint64_t *bytes,
                                tenon_fault *fault)
{
    tenon_weight seen = *weight;
    seen.mapped = is_host(device) ? weight->mapped : NULL;
    return control.cpu->plan_weight(device->cpu, &seen, layout, bytes, fault);
}

static tenon_status plan_state(tenon_device *device, const tenon_state *state, uint64_t *unit_bytes, tenon_fault *fault)
{
    return control.cpu->plan_state(device->cpu, state, unit_bytes, fault);
}

static tenon_status plan_segment(tenon_device *device, const tenon_segment *segment, uint64_t *scratch_bytes,
                                 tenon_fault *fault)
{
    return control.cpu->plan_segment(device->cpu, segment, scratch_bytes, fault);
}

/* A vacant one for NULL. */
static struct allocation *find_allocation(tenon_device *device, const tenon_buffer *buffer)
{
    for (size_t i = 0; i < MOST_BUFFERS; i++) {
        if (device->allocations[i].buffer == buffer)
            return &device->allocations[i];
    }
    return NULL;
}

static tenon_status check_own(tenon_device *device, const tenon_buffer *buffer, tenon_fault *fault)
{
    if (buffer ? !find_allocation(device, buffer) : !is_host(device))
        return tenon_fail(fault, TENON_ERR_DEVICE, "mend the core", "it was given memory that is not its own");
    return TENON_OK;
}

static tenon_status allocate(tenon_device *device, uint64_t bytes, tenon_buffer **buffer, tenon_fault *fault)
{
    struct allocation *allocation = find_allocation(device, NULL);
    if (!allocation || bytes > free_bytes(device->remote))
        return tenon_fail_memory(fault, "a remote buffer");
    TENON_TRY(control.cpu->allocate(device->cpu, device->remote->is_hollow ? 1 : bytes, buffer, fault));
    *allocation = (struct allocation){.buffer = *buffer, .bytes = bytes};
    device->remote->allocated += bytes;
    return TENON_OK;
}

static void release(tenon_device *device, tenon_buffer *buffer)
{
    struct allocation *allocation = find_allocation(device, buffer);
    device->remote->allocated -= allocation->bytes;
    *allocation = (struct allocation){0};
    control.cpu->release(device->cpu, buffer);
}

static tenon_status load_weight(tenon_device *device, const tenon_weight *weight, uint64_t first_row,
                                uint64_t row_count, const void *rows, tenon_fault *fault)
{
    TENON_TRY(check_own(device, weight->buffer, fault));
    device->remote->weight_bytes += row_count * tenon_type_bytes(weight->type, tenon_shape_width(&weight->shape));
    if (device->remote->is_hollow)
        return TENON_OK;
    return control.cpu->load_weight(device->cpu, weight, first_row, row_count, rows, fault);
}

static tenon_status check_operands(tenon_device *device, const tenon_segment *segment, const tenon_node *node,
                                   tenon_fault *fault)
{
    if (!supports(device, node))
        return tenon_fail(fault, TENON_ERR_DEVICE, "mend the core", "it was given %s, which it declined", node->op);
    for (uint32_t i = 0; i < node->input_count; i++) {
        const tenon_operand *input = node->inputs[i];
        if (input->kind == TENON_OPERAND_WEIGHT)
            TENON_TRY(check_own(device, segment->weights[input->index]->buffer, fault));
        if (input->kind == TENON_OPERAND_STATE)
            TENON_TRY(check_own(device, segment->states[input->index]->buffer, fault));
    }
    return TENON_OK;
}

static tenon_status compile(tenon_device *device, const tenon_segment *segment, tenon_program **program,
                            tenon_fault *fault)
{
    TENON_TRY(check_own(device, segment->scratch, fault));
    for (uint32_t p = 0; p < segment->port_count; p++)
        TENON_TRY(check_own(device, segment->ports[p]->buffer, fault));
    for (uint32_t n = 0; n < segment->node_count; n++)
        TENON_TRY(check_operands(device, segment, segment->nodes[n], fault));
    if (device->remote->is_hollow) {
        *program = (tenon_program *)device;
        return TENON_OK;
    }
    return control.cpu->compile(device->cpu, segment, program, fault);
}

static void free_program(tenon_device *device, tenon_program *program)
{
    if (!device->remote->is_hollow)
        control.cpu->free_program(device->cpu, program);
}

/* A run fails only after it has changed the state, which is the harder case. */
static tenon_status obey(tenon_device *device, const struct command *command, tenon_fault *fault)
{
    const tenon_backend *cpu = control.cpu;
    if (command->from)
        return cpu->write(device->cpu, command->buffer, command->offset, command->from, command->bytes, fault);
    if (command->to)
        return cpu->read(device->cpu, command->buffer, command->offset, command->to, command->bytes, fault);
    if (command->source)
        return cpu->copy(device->cpu, command->buffer, command->offset, command->source, command->source_offset,
                         command->bytes, fault);
    TENON_TRY(cpu->run(device->cpu, command->program, command->step, fault));
    device->remote->run_count++;
    if (device->remote->failing_run > 0 && --device->remote->failing_run == 0)
        return tenon_fail(fault, TENON_ERR_DEVICE, "plug it in", "the cable came loose");
    return TENON_OK;
}

static tenon_status wait_for(tenon_device *device, uint64_t end, tenon_fault *fault)
{
    device->queued = 0;
    for (uint64_t i = 0; i < end && !device->remote->is_hollow; i++)
        TENON_TRY(obey(device, &device->queue[i], fault));
    return TENON_OK;
}

static tenon_status enqueue(tenon_device *device, struct command command, tenon_fault *fault)
{
    if (!command.program)
        TENON_TRY(check_own(device, command.buffer, fault));
    if (device->queued == MOST_QUEUED)
        TENON_TRY(wait_for(device, device->queued, fault));
    device->queue[device->queued++] = command;
    return TENON_OK;
}

static tenon_status queue_write(tenon_device *device, tenon_buffer *buffer, uint64_t offset, const void *from,
                                uint64_t bytes, tenon_fault *fault)
{
    return enqueue(device, (struct command){.from = from, .buffer = buffer, .offset = offset, .bytes = bytes}, fault);
}

static tenon_status queue_read(tenon_device *device, tenon_buffer *buffer, uint64_t offset, void *to, uint64_t bytes,
                               tenon_fault *fault)
{
    return enqueue(device, (struct command){.to = to, .buffer = buffer, .offset = offset, .bytes = bytes}, fault);
}

static tenon_status queue_copy(tenon_device *device, tenon_buffer *to, uint64_t to_offset, tenon_buffer *from,
                               uint64_t from_offset, uint64_t bytes, tenon_fault *fault)
{
    TENON_TRY(check_own(device, from, fault));
    const struct command copy = {
        .source = from, .source_offset = from_offset, .buffer = to, .offset = to_offset, .bytes = bytes};
    return enqueue(device, copy, fault);
}

static tenon_status queue_run(tenon_device *device, tenon_program *program, const tenon_step *step, tenon_fault *fault)
{
    return enqueue(device, (struct command){.program = program, .step = step}, fault);
}

static uint64_t fence(tenon_device *device)
{
    return device->queued;
}

static void export_unit(tenon_device *device, const tenon_state *state, const void *unit, void *plain)
{
    control.cpu->export_unit(device->cpu, state, unit, plain);
}

static void import_unit(tenon_device *device, const tenon_state *state, const void *plain, void *unit)
{
    control.cpu->import_unit(device->cpu, state, plain, unit);
}

const void *tenon_plugin_table(const char *name)
{
    static const tenon_backend backend = {
        .size = sizeof backend,
        .describe_device = describe_device,
        .open_device = open_device,
        .close_device = close_device,
        .supports = supports,
        .plan_weight = plan_weight,
        .plan_state = plan_state,
        .plan_segment = plan_segment,
        .allocate = allocate,
        .release = release,
        .load_weight = load_weight,
        .compile = compile,
        .free_program = free_program,
        .write = queue_write,
        .read = queue_read,
        .copy = queue_copy,
        .run = queue_run,
        .fence = fence,
        .wait = wait_for,
        .export_unit = export_unit,
        .import_unit = import_unit,
    };
    if (strcmp(name, REMOTE_CONTROL_TABLE) == 0)
        return &control;
    return strcmp(name, TENON_BACKEND_TABLE) == 0 && control.cpu ? &backend : NULL;
}
