/* The tokens: their spellings, types and roles. */
#ifndef TENON_CORE_TEXT_TOKENIZER_VOCABULARY_H
#define TENON_CORE_TEXT_TOKENIZER_VOCABULARY_H

#include "sdk/text/keys.h"
#include "text/tokenizer/key_reader.h"
#include "text/tokenizer/tokenizer.h"

/* Longer tokens are decoded, but no text encodes to them. This bounds the work per byte of a vocabulary. */
#define MOST_TOKEN_BYTES 2048

enum token_role {
    TOKEN_STOPS = 1 << 0,
    TOKEN_VISIBLE = 1 << 1,
    TOKEN_STRIPS_LEFT = 1 << 2,
    TOKEN_STRIPS_RIGHT = 1 << 3,
    TOKEN_NORMALIZED = 1 << 4,
    TOKEN_MARKUP = 1 << 5 /* user-defined, and a part of the chat format */
};

struct token {
    const char *text; /* the source's, or a literal; never NULL */
    uint32_t length;
    uint8_t type;  /* TENON_TOKEN_ */
    uint8_t roles; /* of enum token_role */
};

struct vocabulary {
    struct token *tokens;
    uint32_t size;
    int32_t bos, eos, unknown; /* or NO_TOKEN */

    struct vocabulary_slot *slots;
    uint64_t slot_mask;
    uint64_t hash_key;
};

/* Fills in a zeroed vocabulary, which needs vocabulary_free() either way. `has_byte_tokens`: "<0xNN>" is a byte. */
tenon_status vocabulary_read(struct vocabulary *vocabulary, struct key_reader *keys, bool has_byte_tokens);

/* Reads BOS, EOS, the stop tokens and the other roles. `has_usual_ids`: SentencePiece's ids fill in for absent ones. */
tenon_status vocabulary_read_roles(struct vocabulary *vocabulary, struct key_reader *keys, bool has_usual_ids);

void vocabulary_free(struct vocabulary *vocabulary);

/* The first token of this spelling that is neither control nor unused, or NO_TOKEN. */
int32_t vocabulary_find(const struct vocabulary *vocabulary, const char *text, size_t length);

struct lookup {
    const char *text;
    size_t length;
    int32_t id;
    uint64_t hash;
};

/* Sets each `id` as vocabulary_find() would. A few dozen at a time are faster, since their cache misses overlap. */
void vocabulary_find_all(const struct vocabulary *vocabulary, struct lookup *lookups, size_t count);

/* As vocabulary_find(), among the control tokens. */
int32_t vocabulary_find_control(const struct vocabulary *vocabulary, const char *text, size_t length);

/* The token that stands for exactly this text, or NO_TOKEN: "<0x41>" names a byte token, but is not its text,
 * and markup is only ever cut out. */
int32_t vocabulary_find_text(const struct vocabulary *vocabulary, const char *text, size_t length);

/* Matched and printed only on request. */
static inline bool token_is_control(const struct token *token)
{
    return token->type == TENON_TOKEN_CONTROL || token->type == TENON_TOKEN_UNKNOWN;
}

/* Cut out of a text by its spelling. */
static inline bool token_is_special(const struct token *token)
{
    return token_is_control(token) || token->type == TENON_TOKEN_USER_DEFINED;
}

/* vocabulary_find() finds these, but ordinary text must not become one. */
static inline bool token_is_beyond_merges(const struct token *token)
{
    return token->type == TENON_TOKEN_BYTE || (token->roles & TOKEN_MARKUP);
}

#endif
