#include "files/write/dialect.h"

#include <string.h>

#include "engine/embed/embed.h"
#include "model/names.h"
#include "model/source.h"
#include "sdk/arch/keys.h"
#include "sdk/datum.h"
#include "sdk/os/path.h"
#include "sdk/text/conventions.h"
#include "sdk/text/keys.h"
#include "text/tokenizer/spelling.h"

#define CACHE_FOLDER_PREFIX "/models--"

/* The folder's name; in a Hugging Face cache, the repository's. */
static void name_model(tenon_source *source, tenon_arena *arena)
{
    const char *path = NULL;
    tenon_fault fault;
    if (tenon_path_resolve(arena, source_path(source), &path, &fault) != TENON_OK) {
        source->api->fail(source, &fault);
        return;
    }
    const char *cached = strstr(path, CACHE_FOLDER_PREFIX);
    const char *owner_end = cached ? strstr(cached + strlen(CACHE_FOLDER_PREFIX), "--") : NULL;
    const char *name = owner_end ? owner_end + strlen("--") : strrchr(path, '/') + 1;
    const tenon_datum datum = tenon_text_datum(name, strcspn(name, "/"));
    tenon_set_key(source, "general.name", &datum, 1);
}

static void state_pooling(tenon_source *source)
{
    static const uint32_t types[] = {[TENON_POOLING_MEAN] = 1, [TENON_POOLING_FIRST] = 2, [TENON_POOLING_LAST] = 3};
    uint32_t pooling = 0;
    tenon_fault ignored;
    if (embed_settle_pooling(source, &pooling, &ignored) == TENON_OK && pooling < TENON_COUNT(types))
        tenon_set_count(source, ".pooling_type", types[pooling]);
    tenon_copy_key(source, "config.is_causal", ".attention.causal");
}

static tenon_status type_byte_tokens(tenon_source *source, tenon_arena *arena, tenon_fault *fault)
{
    const uint64_t count = tenon_key_count(source, TENON_KEY_TOKEN_TYPES);
    tenon_datum *types = tenon_arena_allocate(arena, count, sizeof *types);
    if (!types)
        return tenon_fail_memory(fault, "the vocabulary");
    tenon_datum token;
    for (uint64_t id = 0; id < count; id++) {
        tenon_get_key(source, TENON_KEY_TOKEN_TYPES, id, &types[id]);
        if (types[id].integer == TENON_TOKEN_NORMAL && tenon_get_key(source, TENON_KEY_TOKENS, id, &token) &&
            spelled_byte(token.text, token.text_len) != NO_BYTE)
            types[id].integer = TENON_TOKEN_BYTE;
    }
    tenon_set_key(source, TENON_KEY_TOKEN_TYPES, types, count);
    return TENON_OK;
}

/* A token scores by the first merge that makes it. `scores` start below them all. */
static bool score_tokens(const tenon_source *source, tenon_arena *arena, struct names *by_text, tenon_datum *scores)
{
    tenon_datum datum;
    for (uint64_t id = 0; source->api->get_key(source, TENON_KEY_TOKENS, id, &datum); id++) {
        const char *text = tenon_arena_copy(arena, datum.text, datum.text_len);
        struct named *named = text ? names_add(by_text, arena, text) : NULL;
        if (!named)
            return false;
        named->value = named->value ? named->value : &scores[id];
        scores[id] = (tenon_datum){.kind = TENON_DATUM_REAL, .real = -1e9};
    }
    for (uint64_t rank = tenon_key_count(source, TENON_KEY_MERGES); rank-- > 0;) {
        tenon_get_key(source, TENON_KEY_MERGES, rank, &datum);
        char *joined = tenon_arena_copy(arena, datum.text, datum.text_len);
        if (!joined)
            return false;
        char *space = joined[0] ? strchr(joined + 1, ' ') : NULL;
        if (space)
            memmove(space, space + 1, strlen(space));
        const struct named *named = names_find(by_text, joined);
        if (named)
            ((tenon_datum *)named->value)->real = -(double)rank;
    }
    return true;
}

/* llama.cpp puts a space in front only for SentencePiece, which is what such a tokenizer.json was made from. So it gets
 * scores, while the splitting rule has tenon go on by the merges. */
static tenon_status spell_as_sentencepiece(tenon_source *source, tenon_arena *arena, tenon_fault *fault)
{
    const uint64_t count = tenon_key_count(source, TENON_KEY_TOKENS);
    tenon_datum *scores = tenon_arena_allocate(arena, count, sizeof *scores);
    struct names by_text = {0};
    const bool is_scored = scores && score_tokens(source, arena, &by_text, scores);
    names_free(&by_text);
    if (!is_scored)
        return tenon_fail_memory(fault, "the vocabulary");
    tenon_set_key(source, TENON_KEY_SCORES, scores, count);
    tenon_set_text(source, TENON_KEY_TOKENIZER_MODEL, tenon_text_algorithm_name(TENON_SCORED_PIECES));
    tenon_set_text(source, TENON_KEY_PRE, tenon_text_algorithm_name(TENON_CHARACTER_PAIRS));
    return TENON_OK;
}

static tenon_status complete_tokenizer(tenon_source *source, tenon_arena *arena, tenon_fault *fault)
{
    const char *character_pairs = tenon_text_algorithm_name(TENON_CHARACTER_PAIRS);
    if (tenon_has_key(source, TENON_KEY_PATTERNS) && !tenon_has_key(source, TENON_KEY_PRE))
        tenon_notice(source->core,
                     "the tokenizer splits text by a rule that has no name in GGUF, so other programs may "
                     "tokenize differently");
    if (!tenon_key_is(source, TENON_KEY_TOKENIZER_MODEL, character_pairs) &&
        !tenon_key_is(source, TENON_KEY_PRE, character_pairs))
        return TENON_OK;
    TENON_TRY(type_byte_tokens(source, arena, fault));
    if (tenon_flag_key(source, TENON_KEY_ADD_SPACE_PREFIX, false))
        return spell_as_sentencepiece(source, arena, fault);
    tenon_set_text(source, TENON_KEY_TOKENIZER_MODEL, character_pairs);
    return TENON_OK;
}

tenon_status dialect_complete_keys(tenon_source *source, tenon_fault *fault)
{
    tenon_arena arena = {0};
    if (tenon_is_hugging_face(source)) {
        name_model(source, &arena);
        state_pooling(source);
    }
    tenon_set_text(source, "general.type", "model");
    const tenon_status status = complete_tokenizer(source, &arena, fault);
    tenon_arena_free(&arena);
    return status == TENON_OK ? source_check(source, fault) : status;
}
