#include "text/sampler/breakers.h"

#include <string.h>

#include <tenon/vocab.h>

#include "sdk/checked.h"
#include "text/fields.h"
#include "text/sampler/settings.h"

static void add(struct breakers *breakers, const char *text, size_t length)
{
    memcpy(breakers->list[breakers->count].text, text, length);
    breakers->list[breakers->count++].length = length;
}

static tenon_status refuse(tenon_fault *fault)
{
    return tenon_fail(fault, TENON_ERR_INVALID, TENON_REMEDY_REQUEST,
                      "\"dry_sequence_breakers\" must be a list of at most %d strings, each of 1 to %d bytes",
                      MOST_BREAKERS, MOST_BREAKER_BYTES);
}

tenon_status breakers_read(struct breakers *breakers, const struct sampler_setup *setup, tenon_fault *fault)
{
    breakers->tokenizer = setup->tokenizer;
    const json_t *field = field_of(setup->request, "dry_sequence_breakers");
    if (!field) {
        for (const char *usual = "\n:\"*"; *usual; usual++)
            add(breakers, usual, 1);
        return TENON_OK;
    }
    if (!json_is_array(field) || json_array_size(field) > MOST_BREAKERS)
        return refuse(fault);
    for (size_t i = 0; i < json_array_size(field); i++) {
        const json_t *text = json_array_get(field, i);
        if (json_string_length(text) == 0 || json_string_length(text) > MOST_BREAKER_BYTES)
            return refuse(fault);
        add(breakers, json_string_value(text), json_string_length(text));
    }
    return TENON_OK;
}

void breakers_free(struct breakers *breakers)
{
    tenon_bytes_free(&breakers->recent);
    tenon_bytes_free(&breakers->spelling);
}

/* Appends the token to `text`, and looks for a breaker that ends in it. */
static tenon_status append_and_search(const struct breakers *breakers, int32_t token, tenon_bytes *text, bool *found,
                                      tenon_fault *fault)
{
    const size_t token_start = text->length;
    if ((uint32_t)token < tokenizer_size(breakers->tokenizer))
        TENON_TRY(tokenizer_decode(breakers->tokenizer, &token, 1, SPELLED_IN_FULL, text, fault));
    *found = false;
    for (size_t i = 0; i < breakers->count && !*found; i++) {
        const size_t length = breakers->list[i].length;
        const size_t start = token_start - tenon_min(token_start, length - 1);
        *found = memmem(tenon_bytes_string(text) + start, text->length - start, breakers->list[i].text, length) != NULL;
    }
    return TENON_OK;
}

tenon_status breakers_record(struct breakers *breakers, int32_t token, tenon_fault *fault)
{
    tenon_bytes *recent = &breakers->recent;
    if (recent->length > MOST_BREAKER_BYTES) {
        memmove(recent->data, recent->data + recent->length - MOST_BREAKER_BYTES, MOST_BREAKER_BYTES);
        tenon_bytes_truncate(recent, MOST_BREAKER_BYTES);
    }
    bool found = false;
    TENON_TRY(append_and_search(breakers, token, recent, &found, fault));
    breakers->unbroken_tokens = found ? 0 : breakers->unbroken_tokens + 1;
    return TENON_OK;
}

tenon_status breakers_find_in_token(struct breakers *breakers, int32_t token, bool *found, tenon_fault *fault)
{
    tenon_bytes_truncate(&breakers->spelling, 0);
    return append_and_search(breakers, token, &breakers->spelling, found, fault);
}
