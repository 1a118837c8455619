/* The ids that the tokenizers and sentencepiece packages give (make_vocabularies.py). */
#include "core/text/tokenizer/trial.h"

static void check_texts(struct trial trial, const char *name, bool match_control)
{
    const json_t *texts = oracle_entry("texts");
    const json_t *expected = json_object_get(oracle_entry(name), "ids");
    cr_assert(json_array_size(texts) > 0 && json_array_size(texts) == json_array_size(expected));
    for (size_t i = 0; i < json_array_size(texts); i++) {
        const json_t *text = json_array_get(texts, i);
        const struct encode_request request = {
            .text = json_string_value(text), .length = json_string_length(text), .match_control = match_control};
        expect_text_at(name, (int)i, encode_request(trial, &request), print_json_ids(json_array_get(expected, i)));
    }
}

static void check_variants(const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const json_t *variant = oracle_entry(names[i]);
        const struct trial trial = trial_open(open_folder(variant_file(names[i]), "{}"));
        check_texts(trial, names[i], true);
        expect_text(encode(trial, "the", TENON_TEXT_ADD_BOS), print_json_ids(json_object_get(variant, "wrapped")));
        expect_text(key_text(trial.source, TENON_KEY_PRE), json_string_value(json_object_get(variant, "pre")));
        trial_close(trial);
    }
    expect_text(heard_notices(), "");
}

Test(oracle, named_splitting_rules)
{
    const char *const names[] = {"llama-bpe", "qwen2", "qwen35", "gpt-4o", "tekken", "gpt-2", "smollm", "default"};
    check_variants(names, TENON_COUNT(names));
}

Test(oracle, other_byte_level_pipelines)
{
    const char *const names[] = {"numbers", "prefixed", "composed", "inverted", "own patterns", "unsplit"};
    check_variants(names, TENON_COUNT(names));
}

Test(oracle, byte_fallback_pipelines)
{
    const char *const names[] = {
        "legacy", "replaced", "metaspace first", "metaspace always", "metaspace always split", "metaspace never split"};
    check_variants(names, TENON_COUNT(names));
}

Test(oracle, scored_pieces)
{
    const struct trial trial = trial_open(scored_source());
    check_texts(trial, "scored", false);
    trial_close(trial);
}
