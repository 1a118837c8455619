/* A backend that only describes its DEVICES devices of the family FAMILY. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <tenon/plugin/backend.h>

#include "sdk/fault.h"

#ifndef FLAGS
#define FLAGS 0
#endif

__attribute__((constructor)) static void announce(void)
{
    setenv("FAKE_BACKEND_" FAMILY, "loaded", 1);
}

static tenon_status describe_device(const tenon_core *core, uint32_t index, tenon_device_info *info, tenon_fault *fault)
{
    (void)core;
    if ((int64_t)index + 1 > DEVICES)
        return tenon_fail(fault, TENON_ERR_NOT_FOUND, "install the driver", "the driver is not installed");
    snprintf(info->name, sizeof info->name, FAMILY ":%u", index);
    memset(info->description, 0xFF, sizeof info->description); /* neither UTF-8 nor ended */
    info->flags = FLAGS;
    info->memory_total = 1000 + index;
    return TENON_OK;
}

/* The loader looks for the other functions, but never calls them. */
#define UNCALLED ((void *)abort)

static const tenon_backend backend = {
#ifdef OLDER /* the table ends before its optional functions */
    .size = offsetof(tenon_backend, fence),
#else
    .size = sizeof backend,
#endif
    .describe_device = describe_device,
    .open_device = UNCALLED,
    .close_device = UNCALLED,
    .supports = UNCALLED,
    .plan_weight = UNCALLED,
    .plan_state = UNCALLED,
    .plan_segment = UNCALLED,
    .allocate = UNCALLED,
    .release = UNCALLED,
    .load_weight = UNCALLED,
    .compile = UNCALLED,
    .free_program = UNCALLED,
    .write = UNCALLED,
    .read = UNCALLED,
    .copy = UNCALLED,
    .run = UNCALLED,
    .fence = UNCALLED,
    .wait = UNCALLED,
};

const void *tenon_plugin_table(const char *name)
{
    return strcmp(name, TENON_BACKEND_TABLE) == 0 ? &backend : NULL;
}
