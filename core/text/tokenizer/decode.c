/* From ids back to bytes. */
#include <string.h>

#include <tenon/vocab.h>

#include "text/tokenizer/custom.h"
#include "text/tokenizer/spelling.h"

static bool is_only_space_marks(const struct token *token)
{
    size_t at = 0;
    while (starts_with_space_mark(token->text + at, token->length - at))
        at += SPACE_MARK_BYTES;
    return at == token->length;
}

static tenon_status append_token(const struct tokenizer *tokenizer, int32_t id, uint32_t flags, tenon_bytes *text,
                                 tenon_fault *fault)
{
    const struct token *token = &tokenizer->vocabulary.tokens[id];
    if (token->type == TENON_TOKEN_UNUSED)
        return TENON_OK;
    if (token_is_control(token) && !(flags & TENON_TEXT_CONTROL) && !(token->roles & TOKEN_VISIBLE))
        return TENON_OK;

    /* Some vocabularies type their runs of spaces user-defined, and merging reaches those. */
    const bool is_marked = starts_from_characters(tokenizer);
    if (token_is_special(token) && !(is_marked && is_only_space_marks(token)))
        tenon_bytes_append(text, token->text, token->length);
    else if (tokenizer->custom.encode)
        return custom_append_token(tokenizer, id, text, fault);
    else if (token->type == TENON_TOKEN_BYTE)
        tenon_bytes_append(text, &(unsigned char){(unsigned char)spelled_byte(token->text, token->length)}, 1);
    else if (is_marked)
        append_unmarking_spaces(text, token->text, token->length);
    else
        append_unspelled(text, token->text, token->length);
    return TENON_OK;
}

tenon_status tokenizer_decode(const struct tokenizer *tokenizer, const int32_t *ids, size_t count, uint32_t flags,
                              tenon_bytes *text, tenon_fault *fault)
{
    const uint32_t size = tokenizer->vocabulary.size;
    for (size_t i = 0; i < count; i++)
        if ((uint32_t)ids[i] >= size)
            return tenon_fail(fault, TENON_ERR_INVALID, "use the ids of this model's vocabulary",
                              "token id %d at position %zu is out of range: the vocabulary has %u tokens", ids[i], i,
                              size);

    const size_t start = text->length;
    for (size_t i = 0; i < count; i++)
        TENON_TRY(append_token(tokenizer, ids[i], flags, text, fault));
    if (text->failed)
        return tenon_fail_memory(fault, "decoded text");

    const bool was_prefixed = tokenizer->space_prefix != PREFIX_NEVER && !(flags & TENON_TEXT_CONTINUATION);
    if (was_prefixed && text->length > start && text->data[start] == ' ') {
        memmove(text->data + start, text->data + start + 1, text->length - start - 1);
        tenon_bytes_truncate(text, text->length - 1);
    }
    return TENON_OK;
}
