/* The files of a Hugging Face folder. */
#include <unistd.h>

#include "core/text/tokenizer/trial.h"
#include "support/allocations.h"
#include "support/random.h"
#include "support/scratch.h"

/* A small tokenizer.json, with `changes` merged into it. */
static json_t *small_file(const char *changes)
{
    json_t *file = parse_json("{`model`: {`type`: `BPE`, `vocab`: {`a`: 0, `b`: 1, `ab`: 2, `<s>`: 3, `</s>`: 5},"
                              "`merges`: [[`a`, `b`]]}, `pre_tokenizer`: {`type`: `ByteLevel`}}");
    json_t *changed = parse_json(changes);
    json_object_update_recursive(file, changed);
    json_decref(changed);
    return file;
}

static struct trial open_small(const char *config)
{
    return trial_open(open_folder(small_file("{}"), config));
}

Test(import, pads_to_the_size_of_the_model)
{
    struct trial trial = open_small("{`vocab_size`: 9}");
    cr_expect_eq(tokenizer_size(trial.tokenizer), 9);
    expect_text(decode(trial, "4 8 2", TENON_TEXT_CONTROL), "ab");
    trial_close(trial);

    trial = open_small("{`text_config`: {`vocab_size`: 8}}");
    cr_expect_eq(tokenizer_size(trial.tokenizer), 8);
    trial_close(trial);

    trial = open_small("{`vocab_size`: 2}");
    cr_expect_eq(tokenizer_size(trial.tokenizer), 6);
    trial_close(trial);
    expect_refusal(open_folder(small_file("{}"), "{`vocab_size`: 99999999999}"), TENON_ERR_DAMAGED, "vocab_size");
}

Test(import, gathers_stop_tokens)
{
    write_scratch_json("generation_config.json", "{`eos_token_id`: [2, 77]}");
    write_scratch_json("tokenizer_config.json", "{`eos_token`: `</s>`}");
    const struct trial trial = open_small("{`eos_token_id`: 0, `text_config`: {`eos_token_id`: [3]}}");
    cr_expect_eq(tokenizer_eos(trial.tokenizer), 5);
    expect_text(stop_ids(trial), "0 2 3 5");
    trial_close(trial);
}

static void expect_bos(int32_t id)
{
    const struct trial trial = open_small("{`bos_token_id`: 1}");
    cr_expect_eq(tokenizer_bos(trial.tokenizer), id);
    expect_text(encode(trial, "a", TENON_TEXT_ADD_BOS), "0");
    trial_close(trial);
}

Test(import, finds_bos_where_transformers_does)
{
    expect_bos(1);
    write_scratch_json("tokenizer_config.json", "{`bos_token`: null}");
    expect_bos(NO_TOKEN);
    write_scratch_json("tokenizer_config.json", "{`bos_token`: `<absent>`}");
    expect_bos(NO_TOKEN);
    assert_mentions(heard_notices(), "<absent>");
    write_scratch_json("tokenizer_config.json", "{`bos_token`: {`content`: `<s>`}, `add_bos_token`: true}");
    expect_bos(3);
    write_scratch_json("special_tokens_map.json", "{`bos_token`: `</s>`}");
    expect_bos(5);
    write_scratch_json("tokenizer_config.json", "{`bos_token`: `<s>`, `added_tokens_decoder`: {}}");
    expect_bos(3);
}

Test(import, takes_added_tokens_from_the_configuration)
{
    write_scratch_json("tokenizer_config.json", "{`added_tokens_decoder`: {`6`: {`content`: `<x>`, `special`: true},"
                                                "`4`: {`content`: `<y>`}, `0`: {`content`: `<z>`}}}");
    const struct trial trial = open_small("{}");
    expect_text(encode(trial, "<x><y><z>", TENON_TEXT_CONTROL), "6 4");
    expect_text(encode(trial, "<x><y>", 0), "4");
    assert_mentions(heard_notices(), "1 added tokens");
    trial_close(trial);
}

static void expect_template(const char *key, const char *text)
{
    const struct trial trial = open_small("{}");
    expect_text(key_text(trial.source, key), text);
    trial_close(trial);
}

Test(import, finds_the_chat_template)
{
    expect_template(TENON_KEY_CHAT_TEMPLATE, "");
    write_scratch_json("chat_template.json", "{`chat_template`: `first`}");
    expect_template(TENON_KEY_CHAT_TEMPLATE, "first");
    write_scratch_json("tokenizer_config.json", "{`chat_template`: `second`}");
    expect_template(TENON_KEY_CHAT_TEMPLATE, "second");
    write_scratch_json("tokenizer_config.json", "{`chat_template`: [{`name`: `tool_use`, `template`: `tools`},"
                                                "{`name`: `default`, `template`: `third`}]}");
    expect_template(TENON_KEY_CHAT_TEMPLATE, "third");
    expect_template(TENON_KEY_CHAT_TEMPLATE ".tool_use", "tools");
    write_scratch_text("chat_template.jinja", "{{ last }}\r\n");
    expect_template(TENON_KEY_CHAT_TEMPLATE, "{{ last }}\n");

    write_scratch_json("tokenizer_config.json", "{`chat_template`: [7]}");
    expect_refusal(open_folder(small_file("{}"), "{}"), TENON_ERR_DAMAGED, "chat_template");
}

#define SPLIT(pattern, behavior)                                                                                       \
    "{`pre_tokenizer`: {`type`: `Split`, `pattern`: {`Regex`: `" pattern "`}, `behavior`: `" behavior "`}}"

Test(import, refuses_by_name_what_it_cannot_honour)
{
    static const char *const cases[][2] = {
        {"{`model`: {`type`: `Unigram`}}", "Unigram"},
        {"{`model`: {`dropout`: 0.1}}", "dropout"},
        {"{`model`: {`continuing_subword_prefix`: `##`}}", "##"},
        {"{`model`: {`end_of_word_suffix`: `</w>`}}", "</w>"},
        {"{`normalizer`: {`type`: `NFKC`}}", "NFKC"},
        {"{`pre_tokenizer`: {`type`: `Whitespace`}}", "Whitespace"},
        {"{`pre_tokenizer`: null}", "byte_fallback"},
        {"{`pre_tokenizer`: {`type`: `Metaspace`, `replacement`: `_`}}", "replacement"},
        {"{`pre_tokenizer`: {`type`: `Sequence`, `pretokenizers`: [{`type`: `ByteLevel`}, {`type`: `Digits`}]}}",
         "Digits"},
        {SPLIT("a", "MergedWithNext"), "MergedWithNext"},
        {SPLIT("[a-z&&[^b]]", "Isolated"), "character classes"},
        {SPLIT("\\\\d{1,3}+", "Isolated"), "{n,m}+"},
        {"{`post_processor`: {`type`: `BertProcessing`}}", "BertProcessing"},
        {"{`decoder`: {`type`: `WordPiece`}}", "WordPiece"},
        {"{`added_tokens`: [{`id`: 4, `content`: `x`, `single_word`: true}]}", "single_word"},
    };
    for (size_t i = 0; i < TENON_COUNT(cases); i++)
        expect_refusal(open_folder(small_file(cases[i][0]), "{}"), TENON_ERR_UNSUPPORTED, cases[i][1]);
}

Test(import, refuses_damage)
{
    static const char *const cases[][2] = {
        {"{`model`: 1}", "model"},
        {"{`model`: {`vocab`: []}}", "model.vocab"},
        {"{`model`: {`vocab`: {`c`: -4}}}", "-4"},
        {"{`model`: {`vocab`: {`c`: 1}}}", "\"b\" and \"c\""},
        {"{`model`: {`merges`: [[`a`]]}}", "merge"},
        {"{`added_tokens`: [{`id`: 4}]}", "added token"},
    };
    for (size_t i = 0; i < TENON_COUNT(cases); i++)
        expect_refusal(open_folder(small_file(cases[i][0]), "{}"), TENON_ERR_DAMAGED, cases[i][1]);
    unlink(scratch_file("tokenizer.json"));
    expect_refusal(open_folder(NULL, "{}"), TENON_ERR_NOT_FOUND, "tokenizer.json");
}

/* Puts a value of some other kind in a random place. */
static void damage(json_t *value, uint64_t *seed)
{
    static const char *const others[] = {"null", "true", "-1", "3", "0.5", "``", "`a\\u0000`", "[]", "[[]]", "{}"};
    const size_t size = json_is_array(value) ? json_array_size(value) : json_object_size(value);
    const size_t index = random_below(seed, (uint32_t)size);
    void *entry = json_object_iter(value);
    for (size_t i = 0; entry && i < index; i++)
        entry = json_object_iter_next(value, entry);
    json_t *child = entry ? json_object_iter_value(entry) : json_array_get(value, index);
    if (json_array_size(child) + json_object_size(child) > 0 && random_below(seed, 5) > 0) {
        damage(child, seed);
        return;
    }
    json_t *other = parse_json(others[random_below(seed, TENON_COUNT(others))]);
    if (entry)
        json_object_iter_set_new(value, entry, other);
    else
        json_array_set_new(value, index, other);
}

static tenon_status import_and_use(tenon_source *source, tenon_fault *fault)
{
    static const char text[] = "the <late> a\xCC\x81\xCC\x96\xFF <turn>12345 <left> \xD0\x96";
    const struct encode_request request = {.text = text,
                                           .length = sizeof text - 1,
                                           .match_control = true,
                                           .add_bos = true,
                                           .literal = {&(struct span){2, 6}, 1}};
    struct tokenizer *tokenizer = NULL;
    TENON_TRY(vocab_import(source, fault));
    TENON_TRY(tokenizer_create(source, NULL, &tokenizer, fault));
    tenon_bytes ids = {0};
    tenon_bytes decoded = {0};
    tenon_status status = tokenizer_encode(tokenizer, &request, &ids, fault);
    if (status == TENON_OK)
        status =
            tokenizer_decode(tokenizer, (const int32_t *)ids.data, ids.length / sizeof(int32_t), 0, &decoded, fault);
    tenon_bytes_free(&ids);
    tenon_bytes_free(&decoded);
    tokenizer_free(tokenizer);
    return status;
}

static const char *const varied_pipelines[] = {"legacy", "metaspace always split", "own patterns", "composed"};

Test(import, survives_any_kind_in_any_place)
{
    uint64_t seed = 1;
    size_t refusals = 0;
    for (size_t round = 0; round < 200; round++) {
        json_t *file = variant_file(varied_pipelines[round % TENON_COUNT(varied_pipelines)]);
        damage(file, &seed);
        tenon_source *source = open_folder(file, "{}");
        tenon_fault fault;
        const tenon_status status = import_and_use(source, &fault);
        cr_expect(status == TENON_OK || status == TENON_ERR_DAMAGED || status == TENON_ERR_UNSUPPORTED, "%s",
                  fault.cause);
        refusals += status != TENON_OK;
        source_close(source);
    }
    cr_expect(refusals > 0 && refusals < 200);
}

Test(import, survives_each_failed_allocation)
{
    write_scratch_text("chat_template.jinja", "{{ a }}");
    for (size_t i = 0; i < TENON_COUNT(varied_pipelines); i++) {
        source_close(open_folder(variant_file(varied_pipelines[i]), "{`vocab_size`: 500, `eos_token_id`: 2}"));
        bool failed = true;
        for (long successes = 0; failed; successes++) {
            tenon_source *source = open_source(scratch_file("."));
            tenon_fault fault = {0};
            fail_allocation(successes);
            const tenon_status status = import_and_use(source, &fault);
            failed = allocation_failed();
            const bool only_slower = strstr(heard_notices(), "slower") && status == TENON_OK;
            cr_assert(only_slower || status == (failed ? TENON_ERR_NO_MEMORY : TENON_OK), "%s, allocation %ld: %d %s",
                      varied_pipelines[i], successes, status, fault.cause);
            source_close(source);
        }
    }
}
