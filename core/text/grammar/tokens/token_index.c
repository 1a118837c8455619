#include "text/grammar/tokens/token_index.h"

#include <string.h>

#include <tenon/vocab.h>

#include "sdk/checked.h"
#include "sdk/os/memory.h"
#include "text/grammar/tokens/index_parts.h"
#include "text/tokenizer/parts.h"

#define WHAT "the index of tokens"

static uint8_t find_flags(const struct token *token, size_t text_length)
{
    if (token->roles & TOKEN_STOPS)
        return IS_SPECIAL | IS_STOP;
    if (token_is_control(token) || text_length == 0)
        return IS_SPECIAL;
    return token_is_special(token) ? IS_TEXT | IS_SPECIAL : IS_TEXT;
}

static tenon_status add_token(struct token_index *index, const struct tokenizer *tokenizer, int32_t id,
                              tenon_fault *fault)
{
    TENON_TRY(tokenizer_decode(tokenizer, &id, 1, TENON_TEXT_CONTINUATION | TENON_TEXT_CONTROL, &index->texts, fault));
    if (index->texts.length > INT32_MAX)
        return tenon_fail(fault, TENON_ERR_LIMIT, "use another model", "the tokens have more than 2 GiB of text");
    index->offsets[id + 1] = (uint32_t)index->texts.length;

    const struct token *token = &tokenizer->vocabulary.tokens[id];
    size_t length = 0;
    const char *text = token_text(index, id, &length);
    index->flags[id] = find_flags(token, length);
    if ((index->flags[id] & IS_STOP) && !tenon_bytes_append(&index->stops, &id, sizeof id))
        return tenon_fail_memory(fault, WHAT);

    const bool is_markup = (index->flags[id] & IS_SPECIAL) && strspn(text, " \t\r\n") < length;
    if (is_markup && length <= MOST_SPECIAL_BYTES &&
        !specials_add(&index->specials, text, length, id, token_is_control(token) ? SPECIAL_CONTROL : SPECIAL_TEXT))
        return tenon_fail_memory(fault, WHAT);
    return TENON_OK;
}

static tenon_status build(struct token_index *index, const struct tokenizer *tokenizer, tenon_fault *fault)
{
    index->flags = tenon_allocate(index->size, sizeof *index->flags);
    index->offsets = tenon_allocate(index->size + UINT64_C(1), sizeof *index->offsets);
    if (!index->flags || !index->offsets)
        return tenon_fail_memory(fault, WHAT);
    for (int32_t id = 0; (uint32_t)id < index->size; id++)
        TENON_TRY(add_token(index, tokenizer, id, fault));
    specials_sort(&index->specials);
    return slices_build(index) ? TENON_OK : tenon_fail_memory(fault, WHAT);
}

tenon_status token_index_create(const struct tokenizer *tokenizer, uint32_t logit_count, struct token_index **index,
                                tenon_fault *fault)
{
    *index = tenon_allocate(1, sizeof **index);
    if (!*index)
        return tenon_fail_memory(fault, WHAT);
    (*index)->size = (uint32_t)tenon_min(tokenizer_size(tokenizer), logit_count);
    (*index)->words = (uint32_t)tenon_divide_up(logit_count, 64);
    const tenon_status status = build(*index, tokenizer, fault);
    if (status != TENON_OK) {
        token_index_free(*index);
        *index = NULL;
    }
    return status;
}

void token_index_free(struct token_index *index)
{
    if (!index)
        return;
    tenon_free(index->flags);
    tenon_bytes_free(&index->texts);
    tenon_free(index->offsets);
    specials_free(&index->specials);
    for (size_t i = 0; i < TENON_COUNT(index->tries); i++)
        tenon_bytes_free(&index->tries[i]);
    tenon_bytes_free(&index->stops);
    tenon_bytes_free(&index->continuations);
    tenon_bytes_free(&index->oversized);
    tenon_free(index->sets);
    tenon_free(index);
}

/* The longest control or user-defined token that `text` starts with, or NO_TOKEN. */
static int32_t match_special(const struct token_index *index, const char *text, size_t length, size_t *matched)
{
    const size_t room[SPECIAL_KINDS] = {length, length, length};
    const struct special *special = length > 0 ? specials_match(&index->specials, text, length, room) : NULL;
    *matched = special ? special->length : 0;
    return special ? special->id : NO_TOKEN;
}

int32_t token_index_find(const struct token_index *index, const char *spelling, size_t length)
{
    size_t matched = 0;
    const int32_t special = match_special(index, spelling, length, &matched);
    return special != NO_TOKEN && matched == length ? special : slices_find(index, spelling, length);
}

struct markup_piece token_index_read_markup(const struct token_index *index, const char *text, size_t length)
{
    for (size_t at = 0; index && at < length; at++) {
        size_t matched = 0;
        const int32_t token = match_special(index, text + at, length - at, &matched);
        if (token != NO_TOKEN)
            return (struct markup_piece){at, token, at + matched};
    }
    return (struct markup_piece){length, NO_TOKEN, length};
}
