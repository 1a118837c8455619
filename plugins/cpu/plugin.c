/* The CPU backend's entry. Every call is finished when it returns, so there are no fences. */
#include <string.h>

#include "operations/operations.h"
#include "program/program.h"
#include "state.h"
#include "weights.h"

static uint32_t supports(tenon_device *device, const tenon_node *node)
{
    (void)device;
    return operation_for(node) != NULL;
}

static const tenon_backend backend = {
    .size = sizeof(tenon_backend),
    .describe_device = device_describe,
    .open_device = device_open,
    .close_device = device_close,
    .supports = supports,
    .plan_weight = weight_plan,
    .plan_state = state_plan,
    .plan_segment = program_plan,
    .allocate = buffer_allocate,
    .release = buffer_release,
    .load_weight = weight_load,
    .compile = program_compile,
    .free_program = program_free,
    .write = buffer_write,
    .read = buffer_read,
    .copy = buffer_copy,
    .run = program_run,
    .export_unit = state_export_unit,
    .import_unit = state_import_unit,
};

const void *tenon_plugin_table(const char *name)
{
    return strcmp(name, TENON_BACKEND_TABLE) == 0 ? &backend : NULL;
}
