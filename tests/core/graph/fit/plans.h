/* Asking for plans on the devices of the test backend, and reading them. */
#ifndef TENON_TESTS_CORE_GRAPH_FIT_PLANS_H
#define TENON_TESTS_CORE_GRAPH_FIT_PLANS_H

#include <jansson.h>

#include "host/remotes.h"

#define KIB (UINT64_C(1) << 10)
#define MIB (UINT64_C(1) << 20)
#define GIB (UINT64_C(1) << 30)

/* What docs/memory.md says is left free on the host. */
#define HEADROOM (48 * MIB)

struct order {
    const char *path;
    tenon_model_options model;
    tenon_context_options context;
};

/* The plan lives until the test ends, and is NULL after a failure. */
tenon_status try_plan(const struct order *order, const json_t **plan, tenon_error **error);
const json_t *plan_of(const struct order *order);

/* Frees `text`. */
const json_t *read_plan(tenon_text *text);

uint64_t number_of(const json_t *object, const char *field);

/* 0 for a device that the plan does not list. */
uint64_t on_device(const json_t *plan, const char *device, const char *field);

/* Whether one of the sentences on what gave way has these words. */
bool concedes(const json_t *plan, const char *words);
bool concedes_nothing(const json_t *plan);

#endif
