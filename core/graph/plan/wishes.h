/* What a model's options say of where it is to run. */
#ifndef TENON_CORE_GRAPH_PLAN_WISHES_H
#define TENON_CORE_GRAPH_PLAN_WISHES_H

#include <tenon/model.h>

#include "graph/device.h"

/* For a count that is left to the planner. */
#define OPEN_COUNT UINT32_MAX

#define MOST_SET_ASIDE 64

struct budget {
    char device[sizeof((tenon_device_info){0}.name)];
    uint64_t bytes;
};

struct wishes {
    uint32_t device_layers; /* these two may exceed the graph's layers */
    uint32_t host_expert_layers;

    bool names_devices;
    uint32_t device_count; /* the first so many of the model's devices are to be used; siblings may follow them */
    bool has_split;
    double shares[MOST_DEVICES];

    struct budget budgets[MOST_DEVICES];
    uint32_t budget_count;

    struct budget set_aside[MOST_SET_ASIDE]; /* for others */
    uint32_t set_aside_count;
};

/* Opens the devices that `options` call for. `wishes` starts zeroed. */
tenon_status wishes_read(struct wishes *wishes, const tenon_model_options *options, struct devices *devices,
                         tenon_fault *fault);

/* NULL if the device has none. */
const struct budget *wishes_budget(const struct wishes *wishes, const struct device *device);

/* How much of the device's memory is left to others. */
uint64_t wishes_set_aside(const struct wishes *wishes, const struct device *device);

#endif
