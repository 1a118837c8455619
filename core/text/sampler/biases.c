#include "text/sampler/biases.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "text/fields.h"
#include "text/sampler/blocks.h"
#include "text/sampler/settings.h"

/* The bottom of OpenAI's range, by which its clients mean a ban. */
#define BANNING_BIAS (-100)

struct bias {
    int32_t id;
    float amount; /* minus infinity bans */
};

struct reading {
    const struct sampler_setup *setup;
    tenon_bytes *biases;
    tenon_fault *fault;
};

static tenon_status refuse_shape(tenon_fault *fault)
{
    return tenon_fail(fault, TENON_ERR_INVALID, "write {\"15\": -2.5} or [[15, -2.5], [\"text\", false]]",
                      "\"logit_bias\" must pair token ids or texts with numbers, or with false for a ban");
}

static tenon_status add_id(const struct reading *reading, long long id, const json_t *amount)
{
    if (!json_is_number(amount) && !json_is_false(amount))
        return refuse_shape(reading->fault);
    if (id < 0 || id >= reading->setup->logit_count)
        return tenon_fail(reading->fault, TENON_ERR_INVALID, "use the ids of this model's vocabulary",
                          "\"logit_bias\" names token %lld, but the model has %u tokens", id,
                          reading->setup->logit_count);
    const bool bans = json_is_false(amount) || json_number_value(amount) <= BANNING_BIAS;
    const struct bias bias = {(int32_t)id, bans ? -INFINITY : nearest_finite(json_number_value(amount))};
    if (!tenon_bytes_append(reading->biases, &bias, sizeof bias))
        return tenon_fail_memory(reading->fault, "the sampler");
    return TENON_OK;
}

static tenon_status add_text(const struct reading *reading, const char *text, size_t length, const json_t *amount)
{
    const struct encode_request request = {.text = text, .length = length, .match_control = true};
    tenon_bytes ids = {0};
    tenon_status status = tokenizer_encode(reading->setup->tokenizer, &request, &ids, reading->fault);
    if (status == TENON_OK && ids.length == 0)
        status = tenon_fail(reading->fault, TENON_ERR_INVALID, TENON_REMEDY_REQUEST,
                            "\"logit_bias\" names a text that has no tokens");
    for (size_t i = 0; status == TENON_OK && i < ids.length / sizeof(int32_t); i++)
        status = add_id(reading, ((const int32_t *)ids.data)[i], amount);
    tenon_bytes_free(&ids);
    return status;
}

static bool is_whole_number(const char *text)
{
    const char *digits = text + (*text == '-');
    return *digits && digits[strspn(digits, "0123456789")] == '\0';
}

static tenon_status read_object(const struct reading *reading, json_t *object)
{
    const char *key = NULL;
    const json_t *amount = NULL;
    json_object_foreach(object, key, amount)
    {
        if (is_whole_number(key))
            TENON_TRY(add_id(reading, strtoll(key, NULL, 10), amount));
        else
            TENON_TRY(add_text(reading, key, strlen(key), amount));
    }
    return TENON_OK;
}

static tenon_status read_pair(const struct reading *reading, const json_t *pair)
{
    const json_t *token = json_array_size(pair) == 2 ? json_array_get(pair, 0) : NULL;
    if (json_is_integer(token))
        return add_id(reading, json_integer_value(token), json_array_get(pair, 1));
    if (json_is_string(token))
        return add_text(reading, json_string_value(token), json_string_length(token), json_array_get(pair, 1));
    return refuse_shape(reading->fault);
}

tenon_status biases_read(tenon_bytes *biases, const struct sampler_setup *setup, tenon_fault *fault)
{
    const struct reading reading = {setup, biases, fault};
    json_t *field = field_of(setup->request, "logit_bias");
    if (json_is_object(field))
        return read_object(&reading, field);
    if (field && !json_is_array(field))
        return refuse_shape(fault);
    for (size_t i = 0; i < json_array_size(field); i++)
        TENON_TRY(read_pair(&reading, json_array_get(field, i)));
    return TENON_OK;
}

void biases_apply(const tenon_bytes *biases, float *logits)
{
    const struct bias *list = (const struct bias *)biases->data;
    for (size_t i = 0; i < biases->length / sizeof *list; i++)
        logits[list[i].id] = shifted_logit(logits[list[i].id], list[i].amount);
}
