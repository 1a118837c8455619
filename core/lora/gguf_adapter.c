/* llama.cpp's adapters: NAME.lora_a and NAME.lora_b for each of the model's tensors. */
#include <stdio.h>
#include <string.h>

#include "lora/reading.h"
#include "model/limits.h"
#include "sdk/arch/keys.h"
#include "sdk/arch/names.h"
#include "sdk/c_strings.h"
#include "sdk/checked.h"
#include "sdk/shape.h"
#include "sdk/usual_names.h"

#define DOWN_SUFFIX ".lora_a"
#define UP_SUFFIX ".lora_b"

/* Writers differ about dashes. */
static bool is_same_name(const tenon_datum *first, const tenon_datum *second)
{
    uint64_t i = 0;
    uint64_t j = 0;
    while (i < first->text_len || j < second->text_len) {
        if (i < first->text_len && first->text[i] == '-')
            i++;
        else if (j < second->text_len && second->text[j] == '-')
            j++;
        else if (i == first->text_len || j == second->text_len || first->text[i++] != second->text[j++])
            return false;
    }
    return true;
}

static tenon_status check_keys(const struct adapter_reading *reading, tenon_fault *fault)
{
    const tenon_source *source = reading->adapter->source;
    tenon_datum own = {0};
    tenon_datum wanted = {0};
    tenon_get_key(reading->target->model, TENON_KEY_ARCHITECTURE, 0, &wanted);
    if (tenon_get_key(source, TENON_KEY_ARCHITECTURE, 0, &own) && own.text_len > 0 && !is_same_name(&own, &wanted))
        return tenon_fail(fault, TENON_ERR_INVALID, REMEDY_BASE,
                          "it is for the architecture %.*s, but the model's is %.*s", (int)tenon_min(own.text_len, 64),
                          own.text, (int)tenon_min(wanted.text_len, 64), wanted.text);
    if ((tenon_has_key(source, "adapter.type") && !tenon_key_is(source, "adapter.type", "lora")) ||
        tenon_has_key(source, "adapter.alora.invocation_tokens"))
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "use a plain LoRA",
                          "its adapter.type is not \"lora\", or it has invocation tokens");
    return TENON_OK;
}

static tenon_status read_tensor(struct adapter_reading *reading, const char *name, double alpha, tenon_fault *fault)
{
    tenon_source *source = reading->adapter->source;
    const bool is_down = tenon_ends_with(name, DOWN_SUFFIX);
    if (!is_down && !tenon_ends_with(name, UP_SUFFIX))
        return reading_replace(reading, tenon_find_tensor(source, name), fault);

    char base[MOST_NAME_BYTES + 1];
    char partner[sizeof base + sizeof UP_SUFFIX];
    snprintf(base, sizeof base, "%.*s", (int)(strlen(name) - strlen(DOWN_SUFFIX)), name);
    snprintf(partner, sizeof partner, "%s%s", base, is_down ? UP_SUFFIX : DOWN_SUFFIX);
    const tenon_tensor *other = tenon_find_tensor(source, partner);
    if (!other)
        return tenon_fail(fault, TENON_ERR_DAMAGED, "download or convert the adapter again", "the tensor %s is missing",
                          partner);
    if (!is_down)
        return TENON_OK;
    const double rank = (double)tenon_max(tenon_shape_width(&other->shape), 1);
    const struct lora_pair pair = {.down = tenon_find_tensor(source, name),
                                   .up = other,
                                   .scale = alpha != 0 ? (float)(alpha / rank) : 1,
                                   .is_of_table = tenon_ends_with(base, TENON_TOKEN_TABLE)};
    return reading_add_pair(reading, base, pair, fault);
}

tenon_status read_gguf_adapter(struct adapter_reading *reading, tenon_fault *fault)
{
    TENON_TRY(check_keys(reading, fault));
    const tenon_source *source = reading->adapter->source;
    tenon_datum alpha = {0};
    tenon_get_key(source, "adapter.lora.alpha", 0, &alpha);
    const char *name = NULL;
    for (uint64_t index = 0; (name = source->api->tensor_name(source, index)); index++)
        TENON_TRY(read_tensor(reading, name, alpha.real, fault));
    return TENON_OK;
}
