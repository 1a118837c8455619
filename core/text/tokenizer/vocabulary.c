#include "text/tokenizer/vocabulary.h"

#include <inttypes.h>
#include <string.h>

#include "model/limits.h"
#include "sdk/checked.h"
#include "sdk/os/entropy.h"
#include "sdk/os/memory.h"
#include "text/tokenizer/spelling.h"

#define HASH_PRIME ((UINT64_C(1) << 61) - 1)
#define HASH_DIGIT_BYTES 7

/* Tokens are indexed this many at a time, so that their cache misses overlap. */
#define INDEX_BATCH 32

struct vocabulary_slot {
    uint32_t check;
    uint32_t id_plus_one; /* 0: empty */
};

/* The text as a polynomial modulo a prime, at a secret point: no file can choose spellings that collide. */
static uint64_t hash_spelling(uint64_t key, const char *text, size_t length)
{
    uint64_t hash = length;
    for (size_t at = 0; at < length;) {
        uint64_t digit = 0;
        for (const size_t end = tenon_min(at + HASH_DIGIT_BYTES, length); at < end; at++)
            digit = digit << 8 | (unsigned char)text[at];
        const unsigned __int128 product = (unsigned __int128)hash * key;
        hash = ((uint64_t)product & HASH_PRIME) + (uint64_t)(product >> 61) + digit;
        hash = (hash & HASH_PRIME) + (hash >> 61);
    }
    return tenon_scramble(hash);
}

static struct vocabulary_slot *slot_at(const struct vocabulary *vocabulary, uint64_t place)
{
    return &vocabulary->slots[place & vocabulary->slot_mask];
}

/* The token that a lookup will compare first; any valid id if there is none. */
static int32_t likely_id(const struct vocabulary *vocabulary, uint64_t hash)
{
    for (uint64_t place = hash;; place++) {
        const struct vocabulary_slot *slot = slot_at(vocabulary, place);
        if (slot->id_plus_one == 0)
            return 0;
        if (slot->check == hash >> 32)
            return (int32_t)slot->id_plus_one - 1;
    }
}

/* The slot that holds such a token, or the empty one where it belongs. */
static struct vocabulary_slot *find_slot(const struct vocabulary *vocabulary, uint64_t hash, const char *text,
                                         size_t length, bool control)
{
    for (uint64_t place = hash;; place++) {
        struct vocabulary_slot *slot = slot_at(vocabulary, place);
        if (slot->id_plus_one == 0)
            return slot;
        if (slot->check != hash >> 32)
            continue;
        const struct token *token = &vocabulary->tokens[slot->id_plus_one - 1];
        if (token->length == length && token_is_control(token) == control && memcmp(token->text, text, length) == 0)
            return slot;
    }
}

static int32_t find(const struct vocabulary *vocabulary, const char *text, size_t length, bool control)
{
    if (length == 0 || length > MOST_TOKEN_BYTES)
        return NO_TOKEN;
    const uint64_t hash = hash_spelling(vocabulary->hash_key, text, length);
    return (int32_t)find_slot(vocabulary, hash, text, length, control)->id_plus_one - 1;
}

int32_t vocabulary_find(const struct vocabulary *vocabulary, const char *text, size_t length)
{
    return find(vocabulary, text, length, false);
}

/* A lookup follows three pointers: to a slot, to its token, and to that token's text. */
void vocabulary_find_all(const struct vocabulary *vocabulary, struct lookup *lookups, size_t count)
{
    for (struct lookup *lookup = lookups; lookup < lookups + count; lookup++) {
        lookup->hash = hash_spelling(vocabulary->hash_key, lookup->text, lookup->length);
        __builtin_prefetch(slot_at(vocabulary, lookup->hash));
    }
    for (struct lookup *lookup = lookups; lookup < lookups + count; lookup++) {
        lookup->id = likely_id(vocabulary, lookup->hash);
        __builtin_prefetch(&vocabulary->tokens[lookup->id]);
    }
    for (struct lookup *lookup = lookups; lookup < lookups + count; lookup++)
        __builtin_prefetch(vocabulary->tokens[lookup->id].text);
    for (struct lookup *lookup = lookups; lookup < lookups + count; lookup++)
        lookup->id = (int32_t)find_slot(vocabulary, lookup->hash, lookup->text, lookup->length, false)->id_plus_one - 1;
}

int32_t vocabulary_find_control(const struct vocabulary *vocabulary, const char *text, size_t length)
{
    return find(vocabulary, text, length, true);
}

int32_t vocabulary_find_text(const struct vocabulary *vocabulary, const char *text, size_t length)
{
    const int32_t id = vocabulary_find(vocabulary, text, length);
    return id != NO_TOKEN && token_is_beyond_merges(&vocabulary->tokens[id]) ? NO_TOKEN : id;
}

static void index_batch(struct vocabulary *vocabulary, uint32_t first, uint32_t count)
{
    const struct token *tokens = vocabulary->tokens + first;
    uint64_t hashes[INDEX_BATCH];
    for (uint32_t i = 0; i < count; i++) {
        hashes[i] = hash_spelling(vocabulary->hash_key, tokens[i].text, tokens[i].length);
        __builtin_prefetch(slot_at(vocabulary, hashes[i]));
    }
    for (uint32_t i = 0; i < count; i++) {
        const struct token *token = &tokens[i];
        if (token->type == TENON_TOKEN_UNUSED || token->length == 0 || token->length > MOST_TOKEN_BYTES)
            continue;
        struct vocabulary_slot *slot =
            find_slot(vocabulary, hashes[i], token->text, token->length, token_is_control(token));
        if (slot->id_plus_one == 0)
            *slot = (struct vocabulary_slot){(uint32_t)(hashes[i] >> 32), first + i + 1};
    }
}

static tenon_status index_tokens(struct vocabulary *vocabulary, struct key_reader *keys)
{
    uint64_t capacity = 2;
    while (capacity < 2 * (uint64_t)vocabulary->size)
        capacity *= 2;
    vocabulary->slots = tenon_allocate(capacity, sizeof *vocabulary->slots);
    if (!vocabulary->slots)
        return tenon_fail_memory(keys->fault, "the vocabulary");
    vocabulary->slot_mask = capacity - 1;
    vocabulary->hash_key = tenon_entropy() % HASH_PRIME;

    for (uint32_t first = 0; first < vocabulary->size; first += INDEX_BATCH)
        index_batch(vocabulary, first, (uint32_t)tenon_min(INDEX_BATCH, vocabulary->size - first));

    uint32_t too_long = 0;
    for (uint32_t id = 0; id < vocabulary->size; id++)
        too_long += vocabulary->tokens[id].length > MOST_TOKEN_BYTES;
    if (too_long > 0)
        tenon_notice(keys->source->core, "%u tokens are longer than %d bytes; no text will encode to them", too_long,
                     MOST_TOKEN_BYTES);
    return TENON_OK;
}

static bool is_padding(const struct token *token)
{
    if (token->length < 6 || memcmp(token->text, "[PAD", 4) != 0 || token->text[token->length - 1] != ']')
        return false;
    for (uint32_t i = 4; i + 1 < token->length; i++)
        if (token->text[i] < '0' || token->text[i] > '9')
            return false;
    return true;
}

/* Converters differ over byte tokens and padding, so those go by their spelling. */
static uint8_t mended_type(const struct token *token, int64_t type, bool has_byte_tokens)
{
    if (type < TENON_TOKEN_NORMAL || type > TENON_TOKEN_BYTE)
        type = TENON_TOKEN_NORMAL;
    if (type == TENON_TOKEN_BYTE || (type == TENON_TOKEN_NORMAL && has_byte_tokens))
        return spelled_byte(token->text, token->length) == NO_BYTE ? TENON_TOKEN_NORMAL : TENON_TOKEN_BYTE;
    if (type == TENON_TOKEN_USER_DEFINED && is_padding(token))
        return TENON_TOKEN_UNUSED;
    return (uint8_t)type;
}

static tenon_status check_counts(struct key_reader *keys, uint64_t size, uint64_t type_count)
{
    TENON_TRY(keys->status);
    if (size == 0)
        return tenon_fail(keys->fault, TENON_ERR_DAMAGED, "use a file that includes its tokenizer",
                          "there is no vocabulary: " TENON_KEY_TOKENS " is missing or empty");
    if (size > MOST_TOKENS)
        return tenon_fail(keys->fault, TENON_ERR_LIMIT, TENON_REMEDY_MODEL,
                          TENON_KEY_TOKENS " has %" PRIu64 " tokens, and the limit is %" PRIu64, size, MOST_TOKENS);
    if (type_count > 0 && type_count < size)
        return tenon_fail(keys->fault, TENON_ERR_DAMAGED, TENON_REMEDY_MODEL,
                          TENON_KEY_TOKEN_TYPES " has %" PRIu64 " entries for %" PRIu64 " tokens", type_count, size);
    if (type_count > size)
        tenon_notice(keys->source->core,
                     TENON_KEY_TOKEN_TYPES " has %" PRIu64 " entries for %" PRIu64 " tokens; the rest are not used",
                     type_count, size);
    return TENON_OK;
}

tenon_status vocabulary_read(struct vocabulary *vocabulary, struct key_reader *keys, bool has_byte_tokens)
{
    const uint64_t size = key_reader_count(keys, TENON_KEY_TOKENS);
    TENON_TRY(check_counts(keys, size, key_reader_count(keys, TENON_KEY_TOKEN_TYPES)));
    vocabulary->tokens = tenon_allocate(size, sizeof *vocabulary->tokens);
    if (!vocabulary->tokens)
        return tenon_fail_memory(keys->fault, "the vocabulary");
    vocabulary->size = (uint32_t)size;

    for (uint64_t id = 0; id < size; id++) {
        struct token *token = &vocabulary->tokens[id];
        tenon_datum datum;
        token->text = "";
        if (key_reader_element(keys, TENON_KEY_TOKENS, id, TENON_DATUM_TEXT, &datum) && datum.text_len > 0) {
            token->text = datum.text;
            token->length = (uint32_t)tenon_min(datum.text_len, UINT32_MAX);
        }
        const bool typed = key_reader_element(keys, TENON_KEY_TOKEN_TYPES, id, TENON_DATUM_INTEGER, &datum);
        token->type = mended_type(token, typed ? datum.integer : TENON_TOKEN_NORMAL, has_byte_tokens);
    }
    TENON_TRY(keys->status);
    return index_tokens(vocabulary, keys);
}

void vocabulary_free(struct vocabulary *vocabulary)
{
    tenon_free(vocabulary->tokens);
    tenon_free(vocabulary->slots);
}
