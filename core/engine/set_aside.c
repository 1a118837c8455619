/* Memory that a model leaves to others. */
#include <stdio.h>

#include <tenon/context.h>

#include "engine/model.h"
#include "engine/results.h"

static tenon_status set_aside(tenon_model *model, const tenon_budget *amounts, uint32_t count, tenon_fault *fault)
{
    if (count > MOST_SET_ASIDE)
        return tenon_fail(fault, TENON_ERR_LIMIT, "add up those of each device",
                          "there are %u amounts to set aside, but the limit is %d", count, MOST_SET_ASIDE);
    for (uint32_t i = 0; i < count; i++) {
        if (!amounts[i].device)
            return tenon_fail(fault, TENON_ERR_INVALID, "name a device in each", "the device of amount %u is NULL", i);
    }
    TENON_TRY(model_refuse_callback(model, fault));

    struct wishes *wishes = &model->network.wishes;
    turns_take(&model->lock);
    wishes->set_aside_count = count;
    for (uint32_t i = 0; i < count; i++) {
        snprintf(wishes->set_aside[i].device, sizeof wishes->set_aside[i].device, "%s", amounts[i].device);
        wishes->set_aside[i].bytes = amounts[i].bytes;
    }
    turns_give(&model->lock);
    return TENON_OK;
}

tenon_status tenon_model_set_aside(tenon_model *model, const tenon_budget *amounts, uint32_t count, tenon_error **error)
{
    if (!model || (!amounts && count > 0))
        return refuse_null(__func__, error);
    tenon_fault fault = {0};
    return conclude(set_aside(model, amounts, count, &fault), &fault, error);
}
