/* The tokens: model.vocab, the added tokens, and padding. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "model/limits.h"
#include "sdk/arch/keys.h"
#include "sdk/datum.h"
#include "text/tokenizer/import/import.h"
#include "text/tokenizer/import/token_table.h"
#include "text/tokenizer/spelling.h"

#define PADDING_BYTES 24

static tenon_status make_room_for(struct token_table *table, int64_t id)
{
    tenon_fault *fault = table->import->fault;
    if (id < 0 || (uint64_t)id >= MOST_TOKENS)
        return tenon_fail(fault, TENON_ERR_DAMAGED, "download the folder again",
                          "the tokenizer's files or vocab_size imply the token id %" PRId64
                          ", and ids run from 0 to %" PRIu64,
                          id, MOST_TOKENS - 1);
    if ((size_t)id < table_size(table))
        return TENON_OK;
    const size_t bytes = ((size_t)id + 1 - table_size(table)) * sizeof(struct token);
    void *added = tenon_bytes_extend(&table->tokens, bytes);
    if (!added)
        return tenon_fail_memory(fault, "the vocabulary");
    memset(added, 0, bytes);
    return TENON_OK;
}

static tenon_status place(struct token_table *table, int64_t id, const char *text, size_t length, uint8_t type)
{
    TENON_TRY(make_room_for(table, id));
    struct token *token = token_at(table, (size_t)id);
    if (length > MOST_STRING_BYTES)
        return import_damaged(table->import, "a token is longer than any string may be");
    if (token->text && !is_spelled(token, text, length))
        return tenon_fail(table->import->fault, TENON_ERR_DAMAGED, "download the file again",
                          "tokenizer.json gives the id %" PRId64 " to both \"%.80s\" and \"%.80s\"", id, token->text,
                          text);
    *token = (struct token){text, (uint32_t)length, type, 0};
    return TENON_OK;
}

static tenon_status read_vocab(struct token_table *table)
{
    json_t *vocab = json_object_get(table->import->model, "vocab");
    if (!json_is_object(vocab))
        return import_damaged(table->import, "model.vocab is not an object");
    for (void *entry = json_object_iter(vocab); entry; entry = json_object_iter_next(vocab, entry)) {
        const char *text = json_object_iter_key(entry);
        const size_t length = json_object_iter_key_len(entry);
        const json_t *id = json_object_iter_value(entry);
        if (!json_is_integer(id))
            return import_damaged(table->import, "an id in model.vocab is not an integer");
        const bool is_byte = table->import->algorithm != TENON_BYTE_PAIRS && spelled_byte(text, length) != NO_BYTE;
        TENON_TRY(place(table, json_integer_value(id), text, length, is_byte ? TENON_TOKEN_BYTE : TENON_TOKEN_NORMAL));
    }
    return TENON_OK;
}

static tenon_status read_added_token(struct token_table *table, int64_t id, const json_t *added)
{
    const struct import *import = table->import;
    const char *text = member_string(added, "content");
    const bool special = json_is_true(json_object_get(added, "special"));
    const json_t *normalized = json_object_get(added, "normalized");
    const bool is_normalized = normalized ? json_is_true(normalized) : !special;
    if (json_is_true(json_object_get(added, "single_word")))
        return import_refuse(import, "single_word on the added token", text);
    if (is_normalized && import->moves_space_marking && (strchr(text, ' ') || strstr(text, SPACE_MARK)))
        return import_refuse(import, "beside this Metaspace a space in the normalized added token", text);

    const size_t length = json_string_length(json_object_get(added, "content"));
    TENON_TRY(place(table, id, text, length, special ? TENON_TOKEN_CONTROL : TENON_TOKEN_USER_DEFINED));
    token_at(table, (size_t)id)->roles =
        (uint8_t)((json_is_true(json_object_get(added, "lstrip")) ? TOKEN_STRIPS_LEFT : 0) |
                  (json_is_true(json_object_get(added, "rstrip")) ? TOKEN_STRIPS_RIGHT : 0) |
                  (is_normalized ? TOKEN_NORMALIZED : 0));
    return TENON_OK;
}

static tenon_status read_added_tokens(struct token_table *table)
{
    const json_t *list = json_object_get(table->import->tokenizer, "added_tokens");
    if (list && !json_is_null(list) && !json_is_array(list))
        return import_damaged(table->import, "added_tokens is not a list");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *added = json_array_get(list, i);
        const json_t *id = json_object_get(added, "id");
        if (!json_is_integer(id) || !json_is_string(json_object_get(added, "content")))
            return import_damaged(table->import, "an added token lacks its id or its content");
        TENON_TRY(read_added_token(table, json_integer_value(id), added));
    }
    return TENON_OK;
}

/* -1 unless `text` is the decimal id of a possible token. */
static int64_t parse_id(const char *text)
{
    int64_t id = *text ? 0 : -1;
    for (; *text; text++) {
        if (*text < '0' || *text > '9')
            return -1;
        id = id * 10 + (*text - '0');
        if ((uint64_t)id >= MOST_TOKENS)
            return -1;
    }
    return id;
}

/* tokenizer_config.json repeats the added tokens, sometimes with more of them, and its flags prevail. */
static tenon_status read_configured_tokens(struct token_table *table)
{
    json_t *tokens = json_object_get(table->import->config, "added_tokens_decoder");
    size_t unusable = 0;
    for (void *entry = json_object_iter(tokens); entry; entry = json_object_iter_next(tokens, entry)) {
        const int64_t id = parse_id(json_object_iter_key(entry));
        const json_t *added = json_object_iter_value(entry);
        const json_t *content = json_object_get(added, "content");
        const struct token *known = (uint64_t)id < table_size(table) ? token_at(table, (size_t)id) : NULL;
        if (id < 0 || !json_is_string(content) ||
            (known && known->text && !is_spelled(known, json_string_value(content), json_string_length(content))))
            unusable++;
        else
            TENON_TRY(read_added_token(table, id, added));
    }
    if (unusable > 0)
        tenon_notice(table->import->source->core,
                     "%zu added tokens in tokenizer_config.json contradict tokenizer.json, and are not used", unusable);
    return TENON_OK;
}

/* The model has a row for every id below vocab_size, whether or not the tokenizer uses it. */
static tenon_status pad(struct token_table *table)
{
    const int64_t size = configured_number(table->import->source, "config.vocab_size");
    if (size > 0)
        TENON_TRY(make_room_for(table, size - 1));
    for (size_t id = 0; id < table_size(table); id++) {
        if (token_at(table, id)->text)
            continue;
        char *text = tenon_arena_allocate(&table->padding, PADDING_BYTES, 1);
        if (!text)
            return tenon_fail_memory(table->import->fault, "the vocabulary");
        const int length = snprintf(text, PADDING_BYTES, "[PAD%u]", (unsigned)id);
        *token_at(table, id) = (struct token){text, (uint32_t)length, TENON_TOKEN_UNUSED, 0};
    }
    return TENON_OK;
}

static tenon_status set_ids_with_role(const struct token_table *table, const char *key, enum token_role role)
{
    tenon_bytes list = {0};
    for (size_t id = 0; id < table_size(table); id++) {
        const tenon_datum datum = tenon_integer_datum((int64_t)id);
        if (token_at(table, id)->roles & role)
            tenon_bytes_append(&list, &datum, sizeof datum);
    }
    return import_set_list(table->import, key, &list);
}

static tenon_status set_keys(const struct token_table *table)
{
    tenon_bytes list = {0};
    tenon_datum *data = tenon_bytes_extend(&list, table_size(table) * sizeof *data);
    for (size_t id = 0; data && id < table_size(table); id++)
        data[id] = tenon_text_datum(token_at(table, id)->text, token_at(table, id)->length);
    TENON_TRY(import_set_list(table->import, TENON_KEY_TOKENS, &list));

    data = tenon_bytes_extend(&list, table_size(table) * sizeof *data);
    for (size_t id = 0; data && id < table_size(table); id++)
        data[id] = tenon_integer_datum(token_at(table, id)->type);
    TENON_TRY(import_set_list(table->import, TENON_KEY_TOKEN_TYPES, &list));

    TENON_TRY(set_ids_with_role(table, TENON_KEY_LSTRIP_IDS, TOKEN_STRIPS_LEFT));
    TENON_TRY(set_ids_with_role(table, TENON_KEY_RSTRIP_IDS, TOKEN_STRIPS_RIGHT));
    return set_ids_with_role(table, TENON_KEY_NORMALIZED_IDS, TOKEN_NORMALIZED);
}

static tenon_status fill_table(struct token_table *table)
{
    TENON_TRY(read_vocab(table));
    TENON_TRY(read_added_tokens(table));
    TENON_TRY(read_configured_tokens(table));
    if (table_size(table) == 0)
        return import_damaged(table->import, "it has no tokens");
    TENON_TRY(pad(table));
    TENON_TRY(import_roles(table));
    return set_keys(table);
}

tenon_status import_tokens(struct import *import)
{
    struct token_table table = {.import = import};
    const tenon_status status = fill_table(&table);
    tenon_bytes_free(&table.tokens);
    tenon_arena_free(&table.padding);
    return status;
}
