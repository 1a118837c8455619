/* Building a tokenizer from a source's keys. */
#include "text/tokenizer/tokenizer.h"

#include <string.h>

#include "model/source.h"
#include "sdk/os/memory.h"
#include "sdk/sized.h"
#include "text/tokenizer/parts.h"
#include "text/tokenizer/spelling.h"

#define UNKNOWN_NAME_REMEDY "update tenon, or install an architecture plugin that brings this tokenizer"

const char *const space_prefix_names[PREFIX_CHOICES] = {"never", "always", "missing", "first"};
const char *const unknown_text_names[UNKNOWN_CHOICES] = {"dropped", "each", "fused"};

static tenon_status read_algorithm(struct tokenizer *tokenizer, struct key_reader *keys)
{
    const struct key_name model = key_reader_name(keys, TENON_KEY_TOKENIZER_MODEL);
    const struct key_name pre = key_reader_name(keys, TENON_KEY_PRE);
    TENON_TRY(keys->status);
    if (tenon_find_text_algorithm(model.text, pre.text, &tokenizer->algorithm))
        return TENON_OK;
    if (model.text[0] == '\0')
        return tenon_fail(keys->fault, TENON_ERR_DAMAGED, "use a file that includes its tokenizer",
                          "there is no tokenizer: " TENON_KEY_TOKENIZER_MODEL " is missing");
    return tenon_fail(keys->fault, TENON_ERR_UNSUPPORTED, UNKNOWN_NAME_REMEDY,
                      "unknown tokenizer \"%s\" in " TENON_KEY_TOKENIZER_MODEL, model.text);
}

/* `*rule` stays NULL for the algorithms that have none, and where the file's own patterns stand in for one. */
static tenon_status read_split_rule(const struct tokenizer *tokenizer, struct key_reader *keys,
                                    const tenon_split_rule **rule)
{
    if (tokenizer->algorithm != TENON_BYTE_PAIRS)
        return TENON_OK;
    const struct key_name pre = key_reader_name(keys, TENON_KEY_PRE);
    *rule = tenon_find_split_rule(pre.text);
    if (*rule || key_reader_count(keys, TENON_KEY_PATTERNS) > 0)
        return TENON_OK;
    if (pre.text[0] != '\0')
        return tenon_fail(keys->fault, TENON_ERR_UNSUPPORTED, UNKNOWN_NAME_REMEDY,
                          "unknown pre-tokenizer \"%s\" in " TENON_KEY_PRE, pre.text);
    tenon_notice(keys->source->core,
                 TENON_KEY_PRE " is missing, so text is split by the rule \"" TENON_DEFAULT_SPLIT_RULE
                               "\", which may not be the one that the model was trained with");
    *rule = tenon_find_split_rule(TENON_DEFAULT_SPLIT_RULE);
    return TENON_OK;
}

static tenon_status read_patterns(struct splitter *splitter, struct key_reader *keys, const tenon_split_rule *rule)
{
    const tenon_core *core = keys->source->core;
    tenon_datum given;
    for (uint64_t i = 0; key_reader_element(keys, TENON_KEY_PATTERNS, i, TENON_DATUM_TEXT, &given); i++)
        TENON_TRY(splitter_add(splitter, given.text, given.text_len, core, keys->fault));
    TENON_TRY(keys->status);
    if (rule && splitter->pass_count == 0)
        for (const char *const *pattern = rule->patterns; *pattern; pattern++)
            TENON_TRY(splitter_add(splitter, *pattern, strlen(*pattern), core, keys->fault));
    return TENON_OK;
}

static void read_options(struct tokenizer *tokenizer, struct key_reader *keys, const tenon_split_rule *rule)
{
    const bool is_scored = tokenizer->algorithm == TENON_SCORED_PIECES;
    const bool characters = starts_from_characters(tokenizer);
    const bool prefixed = characters && key_reader_flag(keys, TENON_KEY_ADD_SPACE_PREFIX, is_scored);
    tokenizer->space_prefix = key_reader_choice(keys, TENON_KEY_SPACE_PREFIX, space_prefix_names, PREFIX_CHOICES,
                                                prefixed ? PREFIX_ALWAYS : PREFIX_NEVER);

    /* Byte-level files often give their end-of-text token as the unknown one, and no text may turn into that. */
    tokenizer->unknown_text = key_reader_choice(keys, TENON_KEY_UNKNOWN_TEXT, unknown_text_names, UNKNOWN_CHOICES,
                                                characters ? UNKNOWN_FUSED : UNKNOWN_DROPPED);
    if (tokenizer->vocabulary.unknown == NO_TOKEN)
        tokenizer->unknown_text = UNKNOWN_DROPPED;

    tokenizer->whole_words = key_reader_flag(keys, TENON_KEY_WHOLE_WORDS, rule && rule->whole_words);
    tokenizer->adds_bos = is_scored || (rule && rule->adds_bos);
}

static void find_first_symbols(struct tokenizer *tokenizer)
{
    const struct vocabulary *vocabulary = &tokenizer->vocabulary;
    static const char digits[] = "0123456789ABCDEF";
    for (unsigned byte = 0; byte < TENON_COUNT(tokenizer->byte_tokens); byte++) {
        char spelling[] = {'<', '0', 'x', digits[byte / 16], digits[byte % 16], '>'};
        const size_t length =
            starts_from_characters(tokenizer) ? sizeof spelling : spell_byte((unsigned char)byte, spelling);
        tokenizer->byte_tokens[byte] = vocabulary_find(vocabulary, spelling, length);
    }
    for (unsigned character = 0; character < TENON_COUNT(tokenizer->ascii_tokens); character++)
        tokenizer->ascii_tokens[character] = vocabulary_find(vocabulary, &(char){(char)character}, 1);
}

static tenon_status build_standard(struct tokenizer *tokenizer, struct key_reader *keys)
{
    const tenon_split_rule *rule = NULL;
    TENON_TRY(read_algorithm(tokenizer, keys));
    TENON_TRY(read_split_rule(tokenizer, keys, &rule));
    TENON_TRY(read_patterns(&tokenizer->splitter, keys, rule));

    const bool is_scored = tokenizer->algorithm == TENON_SCORED_PIECES;
    TENON_TRY(vocabulary_read(&tokenizer->vocabulary, keys, starts_from_characters(tokenizer)));
    TENON_TRY(vocabulary_read_roles(&tokenizer->vocabulary, keys, is_scored));
    read_options(tokenizer, keys, rule);
    find_first_symbols(tokenizer);
    return is_scored ? pairs_read_scores(&tokenizer->pairs, &tokenizer->vocabulary, keys)
                     : pairs_read_merges(&tokenizer->pairs, &tokenizer->vocabulary, keys);
}

static tenon_status build_custom(struct tokenizer *tokenizer, struct key_reader *keys, const tenon_tokenizer *custom)
{
    TENON_TRY(tenon_read_sized(&tokenizer->custom, sizeof tokenizer->custom, custom, "tenon_tokenizer", keys->fault));
    if (!tokenizer->custom.encode || !tokenizer->custom.token_bytes)
        return tenon_fail(keys->fault, TENON_ERR_PLUGIN, "update the architecture plugin",
                          "the plugin's tokenizer lacks encode() or token_bytes()");
    if (tokenizer->custom.open)
        tokenizer->custom_state = tokenizer->custom.open(keys->source);
    TENON_TRY(source_check(keys->source, keys->fault));
    TENON_TRY(vocabulary_read(&tokenizer->vocabulary, keys, false));
    return vocabulary_read_roles(&tokenizer->vocabulary, keys, false);
}

static enum special_kind kind_of(const struct token *token)
{
    if (token_is_control(token))
        return SPECIAL_CONTROL;
    return token->roles & TOKEN_MARKUP ? SPECIAL_MARKUP : SPECIAL_TEXT;
}

/* Control tokens and markup must be kept out of a user's text, whose place is lost in NFC. So there they are matched
 * raw. */
static bool is_matched_normalized(const struct tokenizer *tokenizer, const struct token *token)
{
    return (token->roles & TOKEN_NORMALIZED) && !(tokenizer->nfc && kind_of(token) != SPECIAL_TEXT);
}

static tenon_status collect_specials(struct tokenizer *tokenizer, struct key_reader *keys)
{
    tenon_bytes spelling = {0};
    uint32_t too_long = 0;
    bool has_memory = true;
    for (uint32_t id = 0; has_memory && id < tokenizer->vocabulary.size; id++) {
        const struct token *token = &tokenizer->vocabulary.tokens[id];
        if (!token_is_special(token) || token->length == 0)
            continue;
        const bool normalized = is_matched_normalized(tokenizer, token);
        tenon_bytes_truncate(&spelling, 0);
        if (normalized)
            append_normal_form(tokenizer, &spelling, token->text, token->length);
        else
            tenon_bytes_append(&spelling, token->text, token->length);

        struct specials *specials = normalized ? &tokenizer->normalized_specials : &tokenizer->raw_specials;
        if (spelling.length > MOST_SPECIAL_BYTES)
            too_long++;
        else
            has_memory =
                !spelling.failed && specials_add(specials, spelling.data, spelling.length, (int32_t)id, kind_of(token));
    }
    has_memory = has_memory && !spelling.failed;
    tenon_bytes_free(&spelling);
    if (!has_memory)
        return tenon_fail_memory(keys->fault, "the special tokens");
    if (too_long > 0)
        tenon_notice(keys->source->core, "%u special tokens are longer than %d bytes, and will not be found in text",
                     too_long, MOST_SPECIAL_BYTES);
    specials_sort(&tokenizer->raw_specials);
    specials_sort(&tokenizer->normalized_specials);
    return TENON_OK;
}

static tenon_status build(struct tokenizer *tokenizer, struct key_reader *keys, const tenon_tokenizer *custom)
{
    TENON_TRY(custom ? build_custom(tokenizer, keys, custom) : build_standard(tokenizer, keys));
    const struct vocabulary *vocabulary = &tokenizer->vocabulary;
    tokenizer->adds_bos = key_reader_flag(keys, TENON_KEY_ADD_BOS, tokenizer->adds_bos) && vocabulary->bos != NO_TOKEN;
    tokenizer->adds_eos = key_reader_flag(keys, TENON_KEY_ADD_EOS, false) && vocabulary->eos != NO_TOKEN;
    tokenizer->nfc = key_reader_flag(keys, TENON_KEY_NFC, false);
    TENON_TRY(keys->status);
    return collect_specials(tokenizer, keys);
}

tenon_status tokenizer_create(tenon_source *source, const tenon_tokenizer *custom, struct tokenizer **tokenizer,
                              tenon_fault *fault)
{
    *tokenizer = tenon_allocate(1, sizeof **tokenizer);
    if (!*tokenizer)
        return tenon_fail_memory(fault, "the tokenizer");
    struct key_reader keys = {source, fault, TENON_OK};
    const tenon_status status = build(*tokenizer, &keys, custom);
    if (status != TENON_OK) {
        tokenizer_free(*tokenizer);
        *tokenizer = NULL;
    }
    return status;
}

void tokenizer_free(struct tokenizer *tokenizer)
{
    if (!tokenizer)
        return;
    vocabulary_free(&tokenizer->vocabulary);
    specials_free(&tokenizer->raw_specials);
    specials_free(&tokenizer->normalized_specials);
    splitter_free(&tokenizer->splitter);
    pairs_free(&tokenizer->pairs);
    tenon_free(tokenizer);
}

uint32_t tokenizer_size(const struct tokenizer *tokenizer)
{
    return tokenizer->vocabulary.size;
}

int32_t tokenizer_bos(const struct tokenizer *tokenizer)
{
    return tokenizer->vocabulary.bos;
}

int32_t tokenizer_eos(const struct tokenizer *tokenizer)
{
    return tokenizer->vocabulary.eos;
}

bool tokenizer_is_stop(const struct tokenizer *tokenizer, int32_t id)
{
    return (uint32_t)id < tokenizer->vocabulary.size && (tokenizer->vocabulary.tokens[id].roles & TOKEN_STOPS);
}
