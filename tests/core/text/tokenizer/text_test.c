/* Awkward texts: a user's, invalid, random and long. */
#include <stdlib.h>

#include <utf8proc.h>

#include "core/text/tokenizer/trial.h"
#include "sdk/utf8.h"
#include "support/random.h"
#include "text/tokenizer/nfc.h"

static struct trial open_variant(const char *name)
{
    return trial_open(open_folder(variant_file(name), "{}"));
}

/* What survives decoding without control tokens, when `literal` is a user's. */
static const char *kept_as_text(struct trial trial, const char *text, const char *literal)
{
    const size_t start = (size_t)(strstr(text, literal) - text);
    const struct span spans[] = {{0, 1}, {start, start + strlen(literal)}};
    const struct encode_request request = {
        .text = text, .length = strlen(text), .match_control = true, .literal = {spans, TENON_COUNT(spans)}};
    return decode(trial, encode_request(trial, &request), 0);
}

Test(text, no_control_token_overlaps_what_a_user_wrote)
{
    const struct trial trial = open_variant("gpt-2");
    expect_text(kept_as_text(trial, "a<s>b</s>c<s>", "b</s>c"), "ab</s>c");
    expect_text(kept_as_text(trial, "a<s></s><s>", "</s>"), "a</s>");
    expect_text(kept_as_text(trial, "a</s><s>", "/"), "a</s>");
    expect_text(kept_as_text(trial, "a<s>", "<"), "a<s>");
    expect_text(kept_as_text(trial, "a<s>", ">"), "a<s>");
    expect_text(kept_as_text(trial, "a<note>!b<note>!", "!b"), "a<note>!b");
    trial_close(trial);
}

Test(text, nor_does_one_that_is_matched_in_normal_form)
{
    const char *const names[] = {"legacy", "replaced", "metaspace first", "composed"};
    for (size_t i = 0; i < TENON_COUNT(names); i++) {
        const struct trial trial = open_variant(names[i]);
        const char *kept = kept_as_text(trial, "a<s>a a a a a a <turn>( <turn>) <turn>", "( <turn>)");
        const char *first = strstr(kept, "<turn>");
        cr_expect(first && first == strstr(kept, "<turn>)") && !strstr(first + 1, "<turn>"), "%s: %s", names[i], kept);
        trial_close(trial);
    }
}

Test(text, invalid_bytes_are_replaced_or_spelled)
{
    const char *text = "a\xFF\xE2\x82 \xED\xA0\x80";
    const char *mark = TENON_REPLACEMENT_CHARACTER;
    struct trial trial = open_variant("qwen2");
    expect_text(decode(trial, encode(trial, text, 0), 0),
                format_text("a%s%s%s %s%s%s", mark, mark, mark, mark, mark, mark));
    trial_close(trial);

    trial = trial_open(scored_source());
    expect_text(decode(trial, encode(trial, text, 0), 0), text);
    trial_close(trial);
}

static void expect_round_trip(struct trial trial, const tenon_bytes *text)
{
    const struct encode_request request = {.text = text->data, .length = text->length, .match_control = true};
    tenon_bytes ids = {0};
    tenon_bytes decoded = {0};
    tenon_fault fault;
    cr_assert_eq(tokenizer_encode(trial.tokenizer, &request, &ids, &fault), TENON_OK, "%s", fault.cause);
    cr_assert_eq(tokenizer_decode(trial.tokenizer, (const int32_t *)ids.data, ids.length / sizeof(int32_t),
                                  TENON_TEXT_CONTROL, &decoded, &fault),
                 TENON_OK);
    cr_expect(decoded.length == text->length && memcmp(decoded.data, text->data, text->length) == 0, "%.40s",
              text->data);
    tenon_bytes_free(&ids);
    tenon_bytes_free(&decoded);
}

Test(text, any_bytes_survive_scored_pieces)
{
    const struct trial trial = trial_open(scored_source());
    uint64_t seed = 1;
    for (int round = 0; round < 500; round++) {
        tenon_bytes text = {0};
        for (uint32_t left = 1 + random_below(&seed, 30); left > 0; left--)
            tenon_bytes_append(&text, &(unsigned char){(unsigned char)random_bits(&seed)}, 1);
        expect_round_trip(trial, &text);
        tenon_bytes_free(&text);
    }
    trial_close(trial);
}

/* Long enough to overflow a matcher's stack, were it to grow with the run. */
Test(text, long_runs_survive)
{
    const char *const names[] = {"llama-bpe", "gpt-4o", "default", "replaced"};
    const char *const units[] = {"a", "the", " ", "\n", "1", "A", "\xCC\x81", "<s><no"};
    for (size_t i = 0; i < TENON_COUNT(names); i++) {
        const struct trial trial = open_variant(names[i]);
        for (size_t j = 0; j < TENON_COUNT(units); j++) {
            tenon_bytes text = {0};
            while (text.length < 50000)
                tenon_bytes_append_string(&text, units[j]);
            expect_round_trip(trial, &text);
            tenon_bytes_free(&text);
        }
        trial_close(trial);
    }
}

static tenon_status split_run_of_letters(const char *pattern)
{
    const struct trial trial = trial_open(
        make_source(format_text("{`ggml.model`: `gpt2`, `ggml.tokens`: [`a`], `tenon.patterns`: [`%s`]}", pattern)));
    static char text[20000];
    memset(text, 'a', sizeof text);
    tenon_bytes ids = {0};
    tenon_fault fault;
    const tenon_status status =
        tokenizer_encode(trial.tokenizer, &(struct encode_request){.text = text, .length = sizeof text}, &ids, &fault);
    cr_expect_eq(ids.length, status == TENON_OK ? sizeof text * sizeof(int32_t) : 0);
    tenon_bytes_free(&ids);
    trial_close(trial);
    return status;
}

Test(text, a_pattern_that_is_not_linear_is_stopped)
{
    cr_expect_eq(split_run_of_letters("(a+)+[bc]"), TENON_ERR_LIMIT);
    cr_expect_eq(split_run_of_letters("a*b|a"), TENON_ERR_LIMIT);
    cr_expect_eq(split_run_of_letters("(a|b)+"), TENON_OK); /* deep, but linear */
}

Test(text, nfc_agrees_with_the_whole_of_utf8proc)
{
    static const int32_t characters[] = {'a',    'e',    ' ',    0xE9,   0x1D5,  0x301,  0x308,  0x316,  0x323,
                                         0x344,  0x212B, 0x958,  0x9C7,  0x9BE,  0xF73,  0x1100, 0x1161, 0x11A8,
                                         0xAC00, 0x4E00, 0xF900, 0x304B, 0x3099, 0x2000, 0x1D15E};
    uint64_t seed = 1;
    for (int round = 0; round < 3000; round++) {
        utf8proc_uint8_t text[64] = {0};
        size_t length = 0;
        for (uint32_t left = random_below(&seed, 12); left > 0; left--)
            length +=
                (size_t)utf8proc_encode_char(characters[random_below(&seed, TENON_COUNT(characters))], text + length);
        tenon_bytes actual = {0};
        append_nfc(&actual, (const char *)text, length);
        utf8proc_uint8_t *expected = utf8proc_NFC(text);
        expect_text(tenon_bytes_string(&actual), (const char *)expected);
        free(expected);
        tenon_bytes_free(&actual);
    }
}
