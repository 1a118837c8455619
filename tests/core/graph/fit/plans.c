#include "core/graph/fit/plans.h"

#include <string.h>

#include "support/json.h"

const json_t *read_plan(tenon_text *text)
{
    const json_t *plan = keep_json(json_loads(tenon_text_data(text), 0, NULL));
    tenon_text_free(text);
    return plan;
}

tenon_status try_plan(const struct order *order, const json_t **plan, tenon_error **error)
{
    tenon_context_options options = order->context;
    options.size = sizeof options;
    tenon_model *model = NULL;
    tenon_text *text = NULL;
    tenon_status status = try_remote_model(order->path, order->model, &model, error);
    if (status == TENON_OK)
        status = tenon_model_plan(model, &options, &text, error);
    *plan = status == TENON_OK ? read_plan(text) : NULL;
    tenon_model_free(model);
    return status;
}

const json_t *plan_of(const struct order *order)
{
    const json_t *plan = NULL;
    ASSERT_OK(try_plan(order, &plan, &error));
    return plan;
}

uint64_t number_of(const json_t *object, const char *field)
{
    const json_t *number = json_object_get(object, field);
    cr_assert(json_is_integer(number), "the plan has no %s", field);
    return (uint64_t)json_integer_value(number);
}

uint64_t on_device(const json_t *plan, const char *device, const char *field)
{
    const json_t *devices = json_object_get(plan, "devices");
    for (size_t d = 0; d < json_array_size(devices); d++) {
        const json_t *entry = json_array_get(devices, d);
        if (strcmp(json_string_value(json_object_get(entry, "name")), device) == 0)
            return number_of(entry, field);
    }
    return 0;
}

bool concedes(const json_t *plan, const char *words)
{
    const json_t *sentences = json_object_get(plan, "fitted");
    cr_assert(json_is_array(sentences), "the plan does not say what gave way");
    for (size_t i = 0; i < json_array_size(sentences); i++) {
        if (strstr(json_string_value(json_array_get(sentences, i)), words))
            return true;
    }
    return false;
}

bool concedes_nothing(const json_t *plan)
{
    return !concedes(plan, "");
}
