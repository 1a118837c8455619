/* What tokens.c and roles.c share. */
#ifndef TENON_CORE_TEXT_TOKENIZER_IMPORT_TOKEN_TABLE_H
#define TENON_CORE_TEXT_TOKENIZER_IMPORT_TOKEN_TABLE_H

#include <string.h>

#include "sdk/arch/keys.h"
#include "text/tokenizer/import/import.h"
#include "text/tokenizer/vocabulary.h"

struct token_table {
    const struct import *import;
    tenon_bytes tokens; /* of struct token, by id; `text` is NULL where no token is yet */
    tenon_arena padding;
};

static inline size_t table_size(const struct token_table *table)
{
    return table->tokens.length / sizeof(struct token);
}

static inline struct token *token_at(const struct token_table *table, size_t id)
{
    return (struct token *)table->tokens.data + id;
}

static inline bool is_spelled(const struct token *token, const char *text, size_t length)
{
    return token->text && token->length == length && memcmp(token->text, text, length) == 0;
}

/* -1 if config.json has none. */
static inline int64_t configured_number(const tenon_source *source, const char *key)
{
    tenon_datum datum;
    return tenon_get_key(source, key, 0, &datum) && datum.kind == TENON_DATUM_INTEGER ? datum.integer : -1;
}

/* Once the table is full: sets the ids of BOS, EOS and the unknown token, and retypes those tokens. */
tenon_status import_roles(struct token_table *table);

#endif
