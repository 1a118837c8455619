/* What tokenizer.json does to a text before merging: the normalizer, the pre-tokenizer and the model's options. */
#include <string.h>

#include "sdk/arch/keys.h"
#include "sdk/c_strings.h"
#include "sdk/datum.h"
#include "text/tokenizer/import/import.h"
#include "text/tokenizer/spelling.h"

struct pipeline {
    const struct import *import;
    bool nfc;
    bool replaces_spaces; /* in the normalizer */
    bool has_metaspace;
    bool is_byte_level;
    enum space_prefix space_prefix;

    tenon_datum patterns[MOST_PASSES];
    size_t pattern_count;
    tenon_arena quoted; /* patterns that are made from plain strings */
};

static bool is_space_replacement(const json_t *step, const char *from, const char *to)
{
    return member_is(step, "type", "Replace") && member_is(json_object_get(step, "pattern"), "String", from) &&
           member_is(step, "content", to);
}

static tenon_status visit_normalizer(void *visitor, const json_t *step)
{
    struct pipeline *pipeline = visitor;
    if (member_is(step, "type", "NFC"))
        pipeline->nfc = true;
    else if (is_space_replacement(step, " ", SPACE_MARK))
        pipeline->replaces_spaces = true;
    else if (member_is(step, "type", "Prepend") && member_is(step, "prepend", SPACE_MARK) &&
             pipeline->space_prefix == PREFIX_NEVER)
        pipeline->space_prefix = PREFIX_ALWAYS;
    else
        return import_refuse(pipeline->import, "a normalizer", member_string(step, "type"));
    return TENON_OK;
}

static tenon_status add_pattern(struct pipeline *pipeline, const char *pattern, size_t length)
{
    if (pipeline->pattern_count == MOST_PASSES)
        return import_refuse(pipeline->import, "too many pre-tokenizers", NULL);
    pipeline->patterns[pipeline->pattern_count++] = tenon_text_datum(pattern, length);
    return TENON_OK;
}

static tenon_status add_fixed_pattern(struct pipeline *pipeline, const char *pattern)
{
    return add_pattern(pipeline, pattern, strlen(pattern));
}

static tenon_status add_plain_string(struct pipeline *pipeline, const char *string, size_t length)
{
    char *pattern = tenon_arena_allocate(&pipeline->quoted, length, 2);
    if (!pattern)
        return tenon_fail_memory(pipeline->import->fault, "a splitting pattern");
    size_t used = 0;
    for (size_t i = 0; i < length; i++) {
        if (string[i] != '\0' && strchr("\\^$.[]|()?*+{}", string[i]))
            pattern[used++] = '\\';
        pattern[used++] = string[i];
    }
    return add_pattern(pipeline, pattern, used);
}

static bool rule_has_patterns(const tenon_split_rule *rule, const tenon_datum *patterns, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!rule->patterns[i] || strlen(rule->patterns[i]) != patterns[i].text_len ||
            memcmp(rule->patterns[i], patterns[i].text, patterns[i].text_len) != 0)
            return false;
    return !rule->patterns[count];
}

/* Of several rules with these patterns, the one that also agrees about whole words. */
static const tenon_split_rule *find_rule(const tenon_datum *patterns, size_t count, bool whole_words)
{
    const tenon_split_rule *best = NULL;
    const tenon_split_rule *rule;
    for (size_t i = 0; (rule = tenon_split_rule_at(i)) != NULL; i++)
        if (rule_has_patterns(rule, patterns, count) && (!best || rule->whole_words == whole_words))
            best = rule;
    return best;
}

/* The length of the escape at `pattern`, with the braces of \p{L} or \x{41}. */
static size_t escape_length(const char *pattern)
{
    if (pattern[1] == '\0')
        return 1;
    return strchr("pPx", pattern[1]) && pattern[2] == '{' ? strcspn(pattern, "}") : 2;
}

/* The file's patterns are Oniguruma's. Names a construct that PCRE2 would accept with another meaning, or NULL. */
static const char *foreign_construct(const char *pattern)
{
    bool in_class = false;
    for (const char *at = pattern; *at;) {
        if (at[0] == '\\' && (at[1] == 'h' || at[1] == 'H' || at[1] == 'v'))
            return "a Split pattern with \\h or \\v";
        if (in_class && ((at[0] == '&' && at[1] == '&') || at[0] == '['))
            return "a Split pattern that combines character classes";
        if (!in_class && (tenon_starts_with(at, "}+") || tenon_starts_with(at, "(?m")))
            return "a Split pattern with {n,m}+ or (?m)";
        if (at[0] == '\\') {
            at += escape_length(at);
            at += *at == '}';
        } else {
            in_class = *at == '[' || (in_class && *at != ']');
            at++;
        }
    }
    return NULL;
}

static tenon_status visit_split(struct pipeline *pipeline, const json_t *step)
{
    const json_t *pattern = json_object_get(step, "pattern");
    const json_t *regex = json_object_get(pattern, "Regex");
    const json_t *string = json_object_get(pattern, "String");
    const bool inverted = json_is_true(json_object_get(step, "invert"));
    if (!json_is_string(regex) && !json_is_string(string))
        return import_damaged(pipeline->import, "a Split has no pattern");
    if (member_is(pattern, "String", " ") && !inverted && (pipeline->replaces_spaces || pipeline->has_metaspace))
        return TENON_OK; /* no space is left to split at */

    /* Keeping only the matches is the same as isolating them where they cover any text, as the known rules' do. */
    const tenon_datum text = tenon_text_datum(json_string_value(regex), json_string_length(regex));
    const bool keeps_all = member_is(step, "behavior", "Removed") && inverted && find_rule(&text, 1, false);
    if (!member_is(step, "behavior", "Isolated") && !keeps_all)
        return import_refuse(pipeline->import, "a Split with the behavior", member_string(step, "behavior"));

    if (!json_is_string(regex))
        return add_plain_string(pipeline, json_string_value(string), json_string_length(string));
    const char *foreign = foreign_construct(text.text);
    if (foreign)
        return import_refuse(pipeline->import, foreign, text.text);
    return add_pattern(pipeline, text.text, text.text_len);
}

/* A prefix goes before each piece that reaches its step, and the keys can only put one before the whole text. */
static tenon_status set_late_prefix(struct pipeline *pipeline, const json_t *step, enum space_prefix prefix)
{
    if (prefix == PREFIX_NEVER)
        return TENON_OK;
    if (pipeline->pattern_count > 0)
        return import_refuse(pipeline->import, "a space prefix after a split, in", member_string(step, "type"));
    if (pipeline->space_prefix == PREFIX_NEVER)
        pipeline->space_prefix = prefix;
    return TENON_OK;
}

static tenon_status visit_byte_level(struct pipeline *pipeline, const json_t *step)
{
    pipeline->is_byte_level = true;
    if (pipeline->replaces_spaces || pipeline->has_metaspace || pipeline->space_prefix != PREFIX_NEVER)
        return import_refuse(pipeline->import, "both ByteLevel and " SPACE_MARK " for spaces", NULL);
    if (json_is_true(json_object_get(step, "add_prefix_space")))
        TENON_TRY(set_late_prefix(pipeline, step, PREFIX_MISSING));
    if (!json_is_false(json_object_get(step, "use_regex")))
        return add_fixed_pattern(pipeline, TENON_BYTE_LEVEL_PATTERN);
    return pipeline->pattern_count > 0 ? TENON_OK : add_fixed_pattern(pipeline, "(?s).+");
}

static tenon_status visit_metaspace(struct pipeline *pipeline, const json_t *step)
{
    if (!member_is(step, "replacement", SPACE_MARK))
        return import_refuse(pipeline->import, "a Metaspace with the replacement", member_string(step, "replacement"));
    if (pipeline->pattern_count > 0)
        return import_refuse(pipeline->import, "a Metaspace after a split", NULL);
    pipeline->has_metaspace = true;

    enum space_prefix prefix = PREFIX_MISSING;
    if (member_is(step, "prepend_scheme", "never") || json_is_false(json_object_get(step, "add_prefix_space")))
        prefix = PREFIX_NEVER;
    else if (member_is(step, "prepend_scheme", "first"))
        prefix = PREFIX_FIRST;
    else if (json_object_get(step, "prepend_scheme") && !member_is(step, "prepend_scheme", "always"))
        return import_refuse(pipeline->import, "the prepend_scheme", member_string(step, "prepend_scheme"));
    TENON_TRY(set_late_prefix(pipeline, step, prefix));

    if (json_is_false(json_object_get(step, "split")))
        return TENON_OK;
    return add_fixed_pattern(pipeline, SPACE_MARK "[^" SPACE_MARK "]*");
}

static tenon_status visit_pre_tokenizer(void *visitor, const json_t *step)
{
    struct pipeline *pipeline = visitor;
    if (pipeline->is_byte_level)
        return import_refuse(pipeline->import, "after ByteLevel the pre-tokenizer", member_string(step, "type"));
    if (member_is(step, "type", "Split"))
        return visit_split(pipeline, step);
    if (member_is(step, "type", "ByteLevel"))
        return visit_byte_level(pipeline, step);
    if (member_is(step, "type", "Metaspace"))
        return visit_metaspace(pipeline, step);
    if (member_is(step, "type", "Digits"))
        return add_fixed_pattern(pipeline,
                                 json_is_true(json_object_get(step, "individual_digits")) ? "\\p{N}" : "\\p{N}+");
    return import_refuse(pipeline->import, "the pre-tokenizer", member_string(step, "type"));
}

/* Decoding always undoes what encoding did, so the file's decoder may only say the same. */
static tenon_status visit_decoder(void *visitor, const json_t *step)
{
    const struct pipeline *pipeline = visitor;
    const bool unmarks = is_space_replacement(step, SPACE_MARK, " ") || member_is(step, "type", "Metaspace") ||
                         member_is(step, "type", "ByteFallback") ||
                         (member_is(step, "type", "Strip") && member_is(step, "content", " "));
    if (member_is(step, "type", "Fuse") || (pipeline->is_byte_level ? member_is(step, "type", "ByteLevel") : unmarks))
        return TENON_OK;
    return import_refuse(pipeline->import, "the decoder", member_string(step, "type"));
}

static tenon_status check_model(const struct import *import)
{
    const json_t *model = import->model;
    if (json_object_get(model, "type") ? !member_is(model, "type", "BPE") : !json_object_get(model, "merges"))
        return import_refuse(import, "the model", member_string(model, "type"));
    if (json_number_value(json_object_get(model, "dropout")) != 0)
        return import_refuse(import, "BPE with dropout", NULL);
    if (*member_string(model, "continuing_subword_prefix"))
        return import_refuse(import, "a continuing_subword_prefix", member_string(model, "continuing_subword_prefix"));
    if (*member_string(model, "end_of_word_suffix"))
        return import_refuse(import, "an end_of_word_suffix", member_string(model, "end_of_word_suffix"));
    return TENON_OK;
}

static tenon_status read_pipeline(struct pipeline *pipeline)
{
    const struct import *import = pipeline->import;
    const json_t *file = import->tokenizer;
    TENON_TRY(check_model(import));
    TENON_TRY(import_walk(import, json_object_get(file, "normalizer"), "normalizers", visit_normalizer, pipeline));
    TENON_TRY(
        import_walk(import, json_object_get(file, "pre_tokenizer"), "pretokenizers", visit_pre_tokenizer, pipeline));
    if (!pipeline->is_byte_level && !json_is_true(json_object_get(import->model, "byte_fallback")))
        return import_refuse(import, "BPE with neither ByteLevel nor byte_fallback", NULL);
    if (!pipeline->is_byte_level && !pipeline->replaces_spaces && !pipeline->has_metaspace)
        return import_refuse(import, "byte_fallback without " SPACE_MARK " for spaces", NULL);
    return import_walk(import, json_object_get(file, "decoder"), "decoders", visit_decoder, pipeline);
}

static void set_keys(const struct import *import, const struct pipeline *pipeline)
{
    const bool whole_words = json_is_true(json_object_get(import->model, "ignore_merges"));
    tenon_set_text(import->source, TENON_KEY_TOKENIZER_MODEL, tenon_text_algorithm_name(import->algorithm));
    tenon_set_text(import->source, TENON_KEY_SPACE_PREFIX, space_prefix_names[pipeline->space_prefix]);
    tenon_set_flag(import->source, TENON_KEY_ADD_SPACE_PREFIX, pipeline->space_prefix != PREFIX_NEVER);
    tenon_set_flag(import->source, TENON_KEY_WHOLE_WORDS, whole_words);
    tenon_set_flag(import->source, TENON_KEY_NFC, pipeline->nfc);

    enum unknown_text unknown = UNKNOWN_DROPPED;
    if (json_is_string(json_object_get(import->model, "unk_token")))
        unknown = json_is_true(json_object_get(import->model, "fuse_unk")) ? UNKNOWN_FUSED : UNKNOWN_EACH;
    tenon_set_text(import->source, TENON_KEY_UNKNOWN_TEXT, unknown_text_names[unknown]);

    const tenon_split_rule *rule = find_rule(pipeline->patterns, pipeline->pattern_count, whole_words);
    if (rule && pipeline->is_byte_level)
        tenon_set_text(import->source, TENON_KEY_PRE, rule->names[0]);
    else if (pipeline->pattern_count > 0)
        import->source->api->set_key(import->source, TENON_KEY_PATTERNS, pipeline->patterns, pipeline->pattern_count);
}

tenon_status import_pipeline(struct import *import)
{
    struct pipeline pipeline = {.import = import};
    const tenon_status status = read_pipeline(&pipeline);
    if (status == TENON_OK) {
        import->algorithm = pipeline.is_byte_level ? TENON_BYTE_PAIRS : TENON_CHARACTER_PAIRS;
        const bool keys_mark_early = pipeline.space_prefix == PREFIX_NEVER || pipeline.space_prefix == PREFIX_ALWAYS;
        import->moves_space_marking = !pipeline.is_byte_level && keys_mark_early != pipeline.replaces_spaces;
        set_keys(import, &pipeline);
    }
    tenon_arena_free(&pipeline.quoted);
    return status;
}
