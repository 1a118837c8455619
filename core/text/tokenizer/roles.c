/* Which tokens begin and end a text, and what else the keys say of single tokens. */
#include <string.h>

#include "sdk/text/conventions.h"
#include "text/tokenizer/markup.h"
#include "text/tokenizer/vocabulary.h"

enum { USUAL_UNKNOWN_ID = 0, USUAL_BOS_ID = 1, USUAL_EOS_ID = 2 };

/* An id outside the vocabulary is how some files say "none". */
static int32_t read_id(const struct vocabulary *vocabulary, struct key_reader *keys, const char *key, uint64_t index,
                       int32_t absent)
{
    tenon_datum datum;
    if (key_reader_element(keys, key, index, TENON_DATUM_INTEGER, &datum) && datum.integer >= 0 &&
        datum.integer < vocabulary->size)
        return (int32_t)datum.integer;
    return absent < (int32_t)vocabulary->size ? absent : NO_TOKEN;
}

static void mark(struct vocabulary *vocabulary, int32_t id, enum token_role role)
{
    if (id != NO_TOKEN)
        vocabulary->tokens[id].roles |= (uint8_t)role;
}

static void mark_ids(struct vocabulary *vocabulary, struct key_reader *keys, const char *key, enum token_role role)
{
    const uint64_t count = key_reader_count(keys, key);
    for (uint64_t i = 0; i < count; i++)
        mark(vocabulary, read_id(vocabulary, keys, key, i, NO_TOKEN), role);
}

static void make_stop(struct vocabulary *vocabulary, const char *spelling, size_t length)
{
    mark(vocabulary, vocabulary_find_control(vocabulary, spelling, length), TOKEN_STOPS);
    const int32_t mistyped = vocabulary_find(vocabulary, spelling, length);
    if (mistyped != NO_TOKEN) {
        vocabulary->tokens[mistyped].type = TENON_TOKEN_CONTROL;
        mark(vocabulary, mistyped, TOKEN_STOPS);
    }
}

static bool has_token(const struct vocabulary *vocabulary, const char *spelling)
{
    return vocabulary_find(vocabulary, spelling, strlen(spelling)) != NO_TOKEN ||
           vocabulary_find_control(vocabulary, spelling, strlen(spelling)) != NO_TOKEN;
}

static bool stop_applies(const struct vocabulary *vocabulary, const tenon_stop_spelling *stop)
{
    if (stop->only_beside && !has_token(vocabulary, stop->only_beside))
        return false;
    return !stop->unless_beside[0] || !has_token(vocabulary, stop->unless_beside[0]) ||
           !has_token(vocabulary, stop->unless_beside[1]);
}

static void read_stops(struct vocabulary *vocabulary, struct key_reader *keys)
{
    mark(vocabulary, vocabulary->eos, TOKEN_STOPS);
    mark_ids(vocabulary, keys, TENON_KEY_EOS_ID, TOKEN_STOPS);
    mark_ids(vocabulary, keys, TENON_KEY_EOS_IDS, TOKEN_STOPS);
    mark_ids(vocabulary, keys, TENON_KEY_EOT_ID, TOKEN_STOPS);
    mark_ids(vocabulary, keys, TENON_KEY_EOM_ID, TOKEN_STOPS);

    const tenon_stop_spelling *stop;
    for (size_t i = 0; (stop = tenon_stop_spelling_at(i)) != NULL; i++)
        if (stop_applies(vocabulary, stop))
            make_stop(vocabulary, stop->spelling, strlen(stop->spelling));

    tenon_datum datum;
    for (uint64_t i = 0; key_reader_element(keys, TENON_KEY_STOP_TOKENS, i, TENON_DATUM_TEXT, &datum); i++)
        make_stop(vocabulary, datum.text, datum.text_len);
}

static void mend_special_tokens(struct vocabulary *vocabulary, const struct key_reader *keys)
{
    /* A damaged name is no reason to refuse a vocabulary, so its failure goes nowhere. */
    tenon_fault ignored;
    struct key_reader lenient = {keys->source, &ignored, TENON_OK};
    const struct key_name model_name = key_reader_name(&lenient, "general.name");

    for (uint32_t id = 0; id < vocabulary->size; id++) {
        struct token *token = &vocabulary->tokens[id];
        if (!token_is_special(token))
            continue;
        if (token->type == TENON_TOKEN_USER_DEFINED && (token->roles & TOKEN_STOPS))
            token->type = TENON_TOKEN_CONTROL; /* or a user's text could end its own turn */
        if (token->type == TENON_TOKEN_USER_DEFINED &&
            ((int32_t)id == vocabulary->bos || is_spelled_as_markup(token->text, token->length)))
            token->roles |= TOKEN_MARKUP;
        if (tenon_token_strips_right(model_name.text, token->text, token->length))
            token->roles |= TOKEN_STRIPS_RIGHT;
    }
}

tenon_status vocabulary_read_roles(struct vocabulary *vocabulary, struct key_reader *keys, bool has_usual_ids)
{
    vocabulary->bos = read_id(vocabulary, keys, TENON_KEY_BOS_ID, 0, has_usual_ids ? USUAL_BOS_ID : NO_TOKEN);
    vocabulary->eos = read_id(vocabulary, keys, TENON_KEY_EOS_ID, 0, has_usual_ids ? USUAL_EOS_ID : NO_TOKEN);
    vocabulary->unknown =
        read_id(vocabulary, keys, TENON_KEY_UNKNOWN_ID, 0, has_usual_ids ? USUAL_UNKNOWN_ID : NO_TOKEN);

    read_stops(vocabulary, keys);
    mend_special_tokens(vocabulary, keys);
    mark_ids(vocabulary, keys, TENON_KEY_LSTRIP_IDS, TOKEN_STRIPS_LEFT);
    mark_ids(vocabulary, keys, TENON_KEY_RSTRIP_IDS, TOKEN_STRIPS_RIGHT);
    mark_ids(vocabulary, keys, TENON_KEY_NORMALIZED_IDS, TOKEN_NORMALIZED);

    tenon_datum datum;
    for (uint64_t i = 0; key_reader_element(keys, TENON_KEY_VISIBLE_TOKENS, i, TENON_DATUM_TEXT, &datum); i++)
        mark(vocabulary, vocabulary_find_control(vocabulary, datum.text, datum.text_len), TOKEN_VISIBLE);
    return keys->status;
}
