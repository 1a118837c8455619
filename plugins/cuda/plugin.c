/* The CUDA backend's entry. */
#include <string.h>

#include "device.h"
#include "program.h"
#include "sdk/gpu/states.h"
#include "sdk/gpu/supports.h"
#include "sdk/gpu/weights.h"

static const tenon_backend backend = {
    .size = sizeof(tenon_backend),
    .describe_device = device_describe,
    .open_device = device_open,
    .close_device = device_close,
    .supports = tenon_gpu_supports,
    .plan_weight = tenon_gpu_plan_weight,
    .plan_state = tenon_gpu_plan_state,
    .plan_segment = program_plan,
    .allocate = buffer_allocate,
    .release = buffer_release,
    .load_weight = queue_load_weight,
    .compile = program_compile,
    .free_program = program_free,
    .write = queue_write,
    .read = queue_read,
    .copy = queue_copy,
    .run = program_run,
    .fence = queue_fence,
    .wait = queue_wait,
    .export_unit = tenon_gpu_export_unit,
    .import_unit = tenon_gpu_import_unit,
};

const void *tenon_plugin_table(const char *name)
{
    return strcmp(name, TENON_BACKEND_TABLE) == 0 ? &backend : NULL;
}
