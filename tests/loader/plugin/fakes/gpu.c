/* A backend with two devices that can do just what the probe asks. The variable FAKE_<NAME> says what goes wrong on
 * the first of them, and each run adds a line to the file $FAKE_RUNS. */
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <tenon/plugin/backend.h>

#include "sdk/fault.h"

#define BUFFER_FLOATS 4096
#define MOST_BUFFERS 4

struct tenon_buffer {
    float numbers[BUFFER_FLOATS];
};

struct tenon_device {
    uint32_t index;
    tenon_buffer buffers[MOST_BUFFERS];
    uint32_t buffer_count;
    const tenon_segment *segment;
};

static bool suffers(uint32_t index, const char *ailment)
{
    const char *wanted = getenv("FAKE_" NAME);
    return index == 0 && wanted && strcmp(wanted, ailment) == 0;
}

static tenon_status describe_device(const tenon_core *core, uint32_t index, tenon_device_info *info, tenon_fault *fault)
{
    (void)core;
    if (index > 1)
        return tenon_fail(fault, TENON_ERR_NOT_FOUND, "", "there are two");
    snprintf(info->name, sizeof info->name, FAMILY ":%u", index);
    snprintf(info->driver, sizeof info->driver, "%s", getenv("FAKE_DRIVER") ? getenv("FAKE_DRIVER") : "1.0");
    info->uuid[15] = (uint8_t)(index + 1);
    info->rank = (uint32_t[]){RANKS}[index];
    if (suffers(index, "no code"))
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "install another build", "it has no code for this chip");
    return TENON_OK;
}

static tenon_status open_device(const tenon_core *core, uint32_t index, const tenon_device_options *options,
                                tenon_device **device, tenon_fault *fault)
{
    (void)core, (void)options;
    static tenon_device only;
    only.index = index;
    *device = &only;
    return suffers(index, "busy") ? tenon_fail(fault, TENON_ERR_DEVICE, "wait", "it is busy") : TENON_OK;
}

static uint32_t supports(tenon_device *device, const tenon_node *node)
{
    (void)device;
    return strcmp(node->op, "matmul/1") == 0;
}

static tenon_status plan_weight(tenon_device *device, const tenon_weight *weight, uint64_t *layout, uint64_t *bytes,
                                tenon_fault *fault)
{
    (void)device, (void)weight, (void)fault;
    *layout = *bytes = 0;
    return TENON_OK;
}

static tenon_status plan_segment(tenon_device *device, const tenon_segment *segment, uint64_t *scratch_bytes,
                                 tenon_fault *fault)
{
    (void)device, (void)segment, (void)fault;
    *scratch_bytes = 0;
    return TENON_OK;
}

static tenon_status allocate(tenon_device *device, uint64_t bytes, tenon_buffer **buffer, tenon_fault *fault)
{
    if (bytes > sizeof **buffer || device->buffer_count == MOST_BUFFERS)
        return tenon_fail_memory(fault, "a buffer");
    *buffer = &device->buffers[device->buffer_count++];
    return TENON_OK;
}

static tenon_status compile(tenon_device *device, const tenon_segment *segment, tenon_program **program,
                            tenon_fault *fault)
{
    (void)fault;
    device->segment = segment;
    *program = NULL;
    return TENON_OK;
}

static tenon_status write_buffer(tenon_device *device, tenon_buffer *buffer, uint64_t offset, const void *from,
                                 uint64_t bytes, tenon_fault *fault)
{
    (void)device, (void)fault;
    memcpy((char *)buffer + offset, from, bytes);
    return TENON_OK;
}

static tenon_status read_buffer(tenon_device *device, tenon_buffer *buffer, uint64_t offset, void *to, uint64_t bytes,
                                tenon_fault *fault)
{
    (void)device, (void)fault;
    memcpy(to, (char *)buffer + offset, bytes);
    return TENON_OK;
}

static void misbehave(const tenon_device *device)
{
    FILE *runs = fopen(getenv("FAKE_RUNS"), "a");
    fprintf(runs, NAME " %u\n", device->index);
    fclose(runs);
    puts("drivers print things");
    fflush(stdout);
    if (suffers(device->index, "crash"))
        raise(SIGKILL);
    if (suffers(device->index, "exit"))
        _exit(0);
    if (suffers(device->index, "ctrl-c")) /* as a terminal does to the host, which leads its group */
        killpg(getppid(), SIGINT);
    while (suffers(device->index, "hang"))
        pause();
}

static tenon_status run(tenon_device *device, tenon_program *program, const tenon_step *step, tenon_fault *fault)
{
    (void)program, (void)step, (void)fault;
    misbehave(device);
    const tenon_weight *weight = device->segment->weights[0];
    const uint64_t width = weight->shape.dims[1];
    const float *matrix = weight->mapped;
    const float *vector = device->segment->ports[0]->buffer->numbers;
    float *product = device->segment->ports[1]->buffer->numbers;
    for (uint64_t i = 0; i < weight->shape.dims[0] * width - suffers(device->index, "wrong"); i++)
        product[i / width] += matrix[i] * vector[i % width];
    return TENON_OK;
}

#define UNCALLED ((void *)abort)

const void *tenon_plugin_table(const char *name)
{
    static const tenon_backend backend = {
        .size = sizeof backend,
        .describe_device = describe_device,
        .open_device = open_device,
        .close_device = UNCALLED,
        .supports = supports,
        .plan_weight = plan_weight,
        .plan_state = UNCALLED,
        .plan_segment = plan_segment,
        .allocate = allocate,
        .release = UNCALLED,
        .load_weight = UNCALLED,
        .compile = compile,
        .free_program = UNCALLED,
        .write = write_buffer,
        .read = read_buffer,
        .copy = UNCALLED,
        .run = run,
    };
    return strcmp(name, TENON_BACKEND_TABLE) == 0 ? &backend : NULL;
}
