/* The least that a backend can be: a device that multiplies by matrices and leaves the rest to the host. */
#include <stdio.h>
#include <string.h>

#include <tenon/plugin/backend.h>

#include "sdk/checked.h"
#include "sdk/fault.h"
#include "sdk/os/memory.h"
#include "sdk/shape.h"
#include "sdk/types/types.h"

/* A real backend would keep its driver's context and queue here. */
struct tenon_device {
    uint32_t index;
};

struct tenon_program {
    const tenon_segment *segment;
    float *weight_row;
    float *values[]; /* by index */
};

static void *address(tenon_buffer *buffer, uint64_t offset)
{
    return (char *)buffer + offset;
}

static uint64_t row_bytes(const tenon_weight *weight)
{
    return tenon_type_bytes(weight->type, tenon_shape_width(&weight->shape));
}

static tenon_status describe_device(const tenon_core *core, uint32_t index, tenon_device_info *info, tenon_fault *fault)
{
    (void)core;
    if (index > 0)
        return tenon_fail(fault, TENON_ERR_NOT_FOUND, "use toy:0", "there is one toy device");
    snprintf(info->name, sizeof info->name, "toy:0");
    snprintf(info->description, sizeof info->description, "an example that only multiplies");
    info->flags = TENON_DEVICE_BY_NAME;
    info->memory_total = info->memory_free = UINT64_C(4) << 30;
    return TENON_OK;
}

static tenon_status open_device(const tenon_core *core, uint32_t index, const tenon_device_options *options,
                                tenon_device **device, tenon_fault *fault)
{
    (void)core, (void)options;
    *device = tenon_allocate(1, sizeof **device);
    if (!*device)
        return tenon_fail_memory(fault, "the toy device");
    (*device)->index = index;
    return TENON_OK;
}

static void close_device(tenon_device *device)
{
    tenon_free(device);
}

static uint32_t supports(tenon_device *device, const tenon_node *node)
{
    (void)device;
    return strcmp(node->op, "matmul/1") == 0 && node->attribute_count == 0 && node->input_count == 3;
}

static tenon_status plan_weight(tenon_device *device, const tenon_weight *weight, uint64_t *layout, uint64_t *bytes,
                                tenon_fault *fault)
{
    (void)device, (void)fault;
    *layout = 0;
    *bytes = tenon_shape_rows(&weight->shape) * row_bytes(weight);
    return TENON_OK;
}

static tenon_status plan_state(tenon_device *device, const tenon_state *state, uint64_t *unit_bytes, tenon_fault *fault)
{
    (void)device, (void)state;
    *unit_bytes = 0;
    return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "use another device", "the toy keeps no state");
}

static uint64_t result_bytes(const tenon_segment *segment, const tenon_node *node)
{
    return tenon_shape_elements(&node->output->shape) * segment->max_rows[node->output->rows] * sizeof(float);
}

/* Room for every result, then for one widened row of a matrix. A real backend would reuse room. */
static tenon_status plan_segment(tenon_device *device, const tenon_segment *segment, uint64_t *scratch_bytes,
                                 tenon_fault *fault)
{
    (void)device, (void)fault;
    uint64_t widest = 0;
    *scratch_bytes = 0;
    for (uint32_t n = 0; n < segment->node_count; n++) {
        *scratch_bytes += result_bytes(segment, segment->nodes[n]);
        widest = tenon_max(widest, tenon_shape_width(&segment->nodes[n]->inputs[1]->shape));
    }
    *scratch_bytes += widest * sizeof(float);
    return TENON_OK;
}

static tenon_status allocate(tenon_device *device, uint64_t bytes, tenon_buffer **buffer, tenon_fault *fault)
{
    (void)device;
    *buffer = tenon_allocate(bytes, 1);
    return *buffer ? TENON_OK : tenon_fail_memory(fault, "a buffer");
}

static void release(tenon_device *device, tenon_buffer *buffer)
{
    (void)device;
    tenon_free(buffer);
}

static tenon_status write_buffer(tenon_device *device, tenon_buffer *buffer, uint64_t offset, const void *from,
                                 uint64_t bytes, tenon_fault *fault)
{
    (void)device, (void)fault;
    memcpy(address(buffer, offset), from, bytes);
    return TENON_OK;
}

static tenon_status read_buffer(tenon_device *device, tenon_buffer *buffer, uint64_t offset, void *to, uint64_t bytes,
                                tenon_fault *fault)
{
    (void)device, (void)fault;
    memcpy(to, address(buffer, offset), bytes);
    return TENON_OK;
}

static tenon_status copy_buffer(tenon_device *device, tenon_buffer *to, uint64_t to_offset, tenon_buffer *from,
                                uint64_t from_offset, uint64_t bytes, tenon_fault *fault)
{
    return write_buffer(device, to, to_offset, address(from, from_offset), bytes, fault);
}

static tenon_status load_weight(tenon_device *device, const tenon_weight *weight, uint64_t first_row,
                                uint64_t row_count, const void *rows, tenon_fault *fault)
{
    const uint64_t offset = weight->offset + first_row * row_bytes(weight);
    return write_buffer(device, weight->buffer, offset, rows, row_count * row_bytes(weight), fault);
}

/* Every address is settled here, so that a run only computes. */
static tenon_status compile(tenon_device *device, const tenon_segment *segment, tenon_program **result,
                            tenon_fault *fault)
{
    (void)device;
    tenon_program *program = tenon_allocate(1, sizeof *program + segment->value_count * sizeof program->values[0]);
    if (!program)
        return tenon_fail_memory(fault, "a program");
    uint64_t offset = segment->scratch_offset;
    for (uint32_t n = 0; n < segment->node_count; n++) {
        program->values[segment->nodes[n]->output->index] = address(segment->scratch, offset);
        offset += result_bytes(segment, segment->nodes[n]);
    }
    for (uint32_t p = 0; p < segment->port_count; p++)
        program->values[segment->ports[p]->value] = address(segment->ports[p]->buffer, segment->ports[p]->offset);
    program->weight_row = address(segment->scratch, offset);
    program->segment = segment;
    *result = program;
    return TENON_OK;
}

static void free_program(tenon_device *device, tenon_program *program)
{
    (void)device;
    tenon_free(program);
}

static const void *weight_data(const tenon_program *program, const tenon_operand *operand)
{
    if (operand->kind == TENON_OPERAND_NONE)
        return NULL;
    const tenon_weight *weight = program->segment->weights[operand->index];
    return address(weight->buffer, weight->offset);
}

static void multiply(const tenon_program *program, const tenon_node *node, uint32_t rows)
{
    const tenon_type *type = node->inputs[1]->type;
    const uint64_t outputs = node->inputs[1]->shape.dims[0];
    const uint64_t inputs = node->inputs[1]->shape.dims[1];
    const uint64_t vectors = rows * tenon_shape_rows(&node->inputs[0]->shape);
    const char *matrix = weight_data(program, node->inputs[1]);
    const float *bias = weight_data(program, node->inputs[2]);
    const float *x = program->values[node->inputs[0]->index];
    float *y = program->values[node->output->index];

    for (uint64_t output = 0; output < outputs; output++) {
        type->decode(matrix + output * tenon_type_bytes(type, inputs), inputs / type->block_weights,
                     program->weight_row);
        for (uint64_t vector = 0; vector < vectors; vector++) {
            float sum = bias ? bias[output] : 0;
            for (uint64_t i = 0; i < inputs; i++)
                sum += program->weight_row[i] * x[vector * inputs + i];
            y[vector * outputs + output] = sum;
        }
    }
}

static tenon_status run(tenon_device *device, tenon_program *program, const tenon_step *step, tenon_fault *fault)
{
    (void)device, (void)fault;
    for (uint32_t n = 0; n < program->segment->node_count; n++) {
        const tenon_node *node = program->segment->nodes[n];
        multiply(program, node, step->rows[node->output->rows]->count);
    }
    return TENON_OK;
}

/* Each call finishes before it returns, so there is no fence() or wait(). */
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
        .write = write_buffer,
        .read = read_buffer,
        .copy = copy_buffer,
        .run = run,
    };
    return strcmp(name, TENON_BACKEND_TABLE) == 0 ? &backend : NULL;
}
