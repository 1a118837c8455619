/* A device that runs single RMS norms, against the 1.0 headers alone. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <tenon/plugin/backend.h>

#include "manifest.h"

MANIFEST("kind=backend\nname=frozen\nversion=1\nabi=1-1\nserves=frozen\npriority=0\n");

static tenon_status refuse(tenon_status code, tenon_fault *fault)
{
    *fault = (tenon_fault){code, "the frozen device cannot do that", "use another"};
    return code;
}

static void *address(tenon_buffer *buffer, uint64_t offset)
{
    return (char *)buffer + offset;
}

static tenon_status describe_device(const tenon_core *core, uint32_t index, tenon_device_info *info, tenon_fault *fault)
{
    (void)core;
    if (index > 0)
        return refuse(TENON_ERR_NOT_FOUND, fault);
    *info = (tenon_device_info){.size = sizeof *info,
                                .flags = TENON_DEVICE_BY_NAME,
                                .name = "frozen:0",
                                .memory_total = 1 << 30,
                                .memory_free = 1 << 30};
    return TENON_OK;
}

static tenon_status open_device(const tenon_core *core, uint32_t index, const tenon_device_options *options,
                                tenon_device **device, tenon_fault *fault)
{
    (void)index, (void)options, (void)fault;
    *device = (tenon_device *)core;
    return TENON_OK;
}

static void close_device(tenon_device *device)
{
    (void)device;
}

static uint32_t supports(tenon_device *device, const tenon_node *node)
{
    (void)device;
    return strcmp(node->op, "rms_norm/1") == 0 && node->attribute_count == 1 && node->inputs[0]->shape.rank == 1 &&
           node->inputs[1]->kind == TENON_OPERAND_WEIGHT;
}

static tenon_status plan_weight(tenon_device *device, const tenon_weight *weight, uint64_t *layout, uint64_t *bytes,
                                tenon_fault *fault)
{
    (void)device, (void)fault;
    *layout = 0;
    *bytes = weight->shape.dims[0] * weight->type->block_bytes;
    return TENON_OK;
}

static tenon_status plan_state(tenon_device *device, const tenon_state *state, uint64_t *unit_bytes, tenon_fault *fault)
{
    (void)device, (void)state;
    *unit_bytes = 0;
    return refuse(TENON_ERR_UNSUPPORTED, fault);
}

static tenon_status plan_segment(tenon_device *device, const tenon_segment *segment, uint64_t *scratch_bytes,
                                 tenon_fault *fault)
{
    (void)device;
    *scratch_bytes = 0;
    return segment->node_count == 1 ? TENON_OK : refuse(TENON_ERR_UNSUPPORTED, fault);
}

static tenon_status allocate(tenon_device *device, uint64_t bytes, tenon_buffer **buffer, tenon_fault *fault)
{
    (void)device;
    *buffer = malloc(bytes);
    return *buffer ? TENON_OK : refuse(TENON_ERR_NO_MEMORY, fault);
}

static void release(tenon_device *device, tenon_buffer *buffer)
{
    (void)device;
    free(buffer);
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
    return write_buffer(device, to, 0, address(buffer, offset), bytes, fault);
}

static tenon_status copy_buffer(tenon_device *device, tenon_buffer *to, uint64_t to_offset, tenon_buffer *from,
                                uint64_t from_offset, uint64_t bytes, tenon_fault *fault)
{
    return write_buffer(device, to, to_offset, address(from, from_offset), bytes, fault);
}

static tenon_status load_weight(tenon_device *device, const tenon_weight *weight, uint64_t first_row,
                                uint64_t row_count, const void *rows, tenon_fault *fault)
{
    const uint64_t row_bytes = weight->shape.dims[0] * sizeof(float);
    return write_buffer(device, weight->buffer, weight->offset + first_row * row_bytes, rows, row_count * row_bytes,
                        fault);
}

static tenon_status compile(tenon_device *device, const tenon_segment *segment, tenon_program **program,
                            tenon_fault *fault)
{
    (void)device, (void)fault;
    *program = (tenon_program *)segment;
    return TENON_OK;
}

static void free_program(tenon_device *device, tenon_program *program)
{
    (void)device, (void)program;
}

static float *rows_of(const tenon_segment *segment, const tenon_operand *value)
{
    const tenon_port *const *port = segment->ports;
    while ((*port)->value != value->index)
        port++;
    return address((*port)->buffer, (*port)->offset);
}

static tenon_status run(tenon_device *device, tenon_program *program, const tenon_step *step, tenon_fault *fault)
{
    (void)device, (void)fault;
    const tenon_segment *segment = (const tenon_segment *)program;
    const tenon_node *node = segment->nodes[0];
    const tenon_weight *weight = segment->weights[node->inputs[1]->index];
    const float *factors = address(weight->buffer, weight->offset);
    const uint64_t width = node->output->shape.dims[0];
    const float *x = rows_of(segment, node->inputs[0]);
    float *y = rows_of(segment, node->output);
    for (uint32_t row = 0; row < step->rows[node->output->rows]->count; row++, x += width, y += width) {
        double squares = 0;
        for (uint64_t i = 0; i < width; i++)
            squares += x[i] * x[i];
        for (uint64_t i = 0; i < width; i++)
            y[i] = (float)(factors[i] * x[i] / sqrt(squares / (double)width + node->attributes[0].number));
    }
    return TENON_OK;
}

const void *tenon_plugin_table(const char *name)
{
    static const tenon_backend backend = {.size = sizeof backend,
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
                                          .run = run};
    return strcmp(name, TENON_BACKEND_TABLE) == 0 ? &backend : NULL;
}
