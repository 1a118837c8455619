/* What each key does, and what becomes of damaged ones. */
#include "core/text/tokenizer/trial.h"

/* Tokens 0 to 5 are ordinary, and the rest are `more`. */
static tenon_source *byte_source(const char *more, const char *types, const char *keys)
{
    tenon_source *source = make_source(format_text(
        "{`ggml.model`: `gpt2`, `ggml.pre`: `gpt-2`, `ggml.tokens`: [`a`, `b`, `ab`, `<`, `>`, `\\u0120`%s],"
        "`ggml.token_type`: [1, 1, 1, 1, 1, 1%s], `ggml.merges`: [`a b`]}",
        more, types));
    set_keys(source, keys);
    return source;
}

static tenon_source *piece_source(const char *keys)
{
    tenon_source *source = make_source("{`ggml.model`: `llama`, `ggml.token_type`: [2, 3, 3, 1, 1, 1, 1, 1, 1, 1],"
                                       "`ggml.tokens`: [`<unk>`, `<s>`, `</s>`, `\\u2581`, `a`, `b`, `ab`, `ba`, `az`,"
                                       "`<0x63>`]}");
    set_keys(source, keys);
    return source;
}

static void expect_ids(tenon_source *source, const char *text, uint32_t flags, const char *ids)
{
    const struct trial trial = trial_open(source);
    expect_text_at(text, 0, encode(trial, text, flags), ids);
    trial_close(trial);
}

static void expect_stops(tenon_source *source, const char *ids)
{
    const struct trial trial = trial_open(source);
    expect_text(stop_ids(trial), ids);
    trial_close(trial);
}

Test(keys, scores_choose_the_pair_and_ties_go_left)
{
    expect_ids(piece_source("{}"), "aba", 0, "3 6 4");
    expect_ids(piece_source("{`ggml.scores`: [0, 0, 0, 0, 0, 0, -2, -1, 0, 0]}"), "aba", 0, "3 4 7");
    expect_ids(piece_source("{`ggml.scores`: [0, 0, 0, 0, 0, 0, 1, 2, 0, 0]}"), "aba", 0, "3 4 7");
    expect_ids(piece_source("{`ggml.scores`: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, `NaN`, -1e30, 0.0, 0.0]}"), "aba", 0,
               "3 4 7");
}

Test(keys, pieces_fall_back_to_bytes_and_then_to_unknown)
{
    expect_ids(piece_source("{`ggml.add_space_prefix`: false}"), "azcyya\xFF", 0, "8 9 0 4 0");
    const struct trial trial = trial_open(piece_source("{}"));
    expect_text(decode(trial, "1 3 9 3 0", 0), "c ");
    expect_text(decode(trial, "3 9", TENON_TEXT_CONTINUATION), " c");
    expect_text(decode(trial, "1 3 9 0", TENON_TEXT_CONTROL), "<s> c<unk>");
    trial_close(trial);
}

Test(keys, bos_and_eos)
{
    const uint32_t both = TENON_TEXT_ADD_BOS | TENON_TEXT_CONTROL;
    expect_ids(piece_source("{}"), "", both, "1");
    expect_ids(piece_source("{}"), "<s>a</s>b", both, "1 3 4 2 3 5");
    expect_ids(piece_source("{`ggml.bos_token_id`: 4294967295, `ggml.add_eos_token`: true}"), "a", both, "1 3 4 2");
    expect_ids(piece_source("{`ggml.add_bos_token`: false}"), "a", both, "3 4");
    expect_ids(byte_source(", `<s>`", ", 3", "{`ggml.bos_token_id`: 6}"), "a", both, "0");
    expect_ids(byte_source(", `<s>`", ", 3", "{`ggml.bos_token_id`: 6, `ggml.pre`: `llama3`}"), "a", both, "6 0");
    expect_ids(byte_source("", "", "{`ggml.bos_token_id`: -1, `ggml.add_bos_token`: true}"), "a", both, "0");
}

Test(keys, the_rule_can_name_the_algorithm)
{
    expect_ids(piece_source("{`ggml.pre`: `gemma4`, `ggml.merges`: [`b a`, `a b`]}"), "aba c", TENON_TEXT_ADD_BOS,
               "4 7 3 9");
    expect_ids(piece_source("{`ggml.pre`: `unheard-of`}"), "a", 0, "3 4");
}

Test(keys, splitting_rules_and_patterns)
{
    expect_refusal(byte_source("", "", "{`ggml.pre`: `unheard-of`}"), TENON_ERR_UNSUPPORTED, "\"unheard-of\"");
    expect_ids(byte_source("", "", "{`ggml.pre`: `unheard-of`, `tenon.patterns`: [`b+`]}"), "ab", 0, "0 1");
    expect_ids(byte_source("", "", "{`tenon.patterns`: [`x*`]}"), "ab", 0, "0 1");
    expect_text(heard_notices(), "");
    expect_ids(byte_source("", "", "{`ggml.pre`: []}"), "ab", 0, "2");
    assert_mentions(heard_notices(), "tokenizer.ggml.pre is missing");

    expect_refusal(byte_source("", "", "{`tenon.patterns`: [`(a`]}"), TENON_ERR_UNSUPPORTED, "(a");
    expect_refusal(byte_source("", "", "{`tenon.patterns`: [`(a+)\\\\1`]}"), TENON_ERR_UNSUPPORTED, "back reference");
    expect_refusal(byte_source("", "", format_text("{`tenon.patterns`: [`%20000d`]}", 0)), TENON_ERR_LIMIT, "20000");
}

Test(keys, stop_tokens)
{
    expect_stops(byte_source("", "", "{}"), "");
    expect_stops(byte_source("", "",
                             "{`ggml.eos_token_id`: 0, `ggml.eot_token_id`: 1, `ggml.eom_token_id`: 2,"
                             "`ggml.eos_token_ids`: [4, 99]}"),
                 "0 1 2 4");
    expect_stops(byte_source(", `<|end|>`, `<|call|>`, `<eos>`", ", 3, 4, 1", "{}"), "6 7");
    expect_stops(byte_source(", `<|end|>`, `<|call|>`, `<|return|>`", ", 3, 3, 3", "{}"), "7 8");
    expect_stops(byte_source(", `<eos>`, `</s>`, `<turn|>`, `<|tool_response>`", ", 1, 1, 3, 4", "{}"), "6 8 9");
}

Test(keys, architectures_mend_tokens)
{
    const struct trial trial =
        trial_open(byte_source(", `<a>`, `<b>`, `<ab>`, `[PAD9]`", ", 4, 3, 4, 4",
                               "{`tenon.stop_tokens`: [`<a>`, `<absent>`], `tenon.visible_tokens`: [`<b>`, ``]}"));
    expect_text(stop_ids(trial), "6");
    expect_text(encode(trial, "<a><b><ab>[PAD9]", 0), "3 0 4 3 1 4 8");
    expect_text(encode(trial, "<a><b><ab>[PAD9]", TENON_TEXT_CONTROL), "6 7 8");
    expect_text(decode(trial, "6 7 8 9", 0), "<b><ab>");
    expect_text(decode(trial, "6 7 8 9", TENON_TEXT_CONTROL), "<a><b><ab>");
    trial_close(trial);
}

Test(keys, a_model_name_can_strip_white_space)
{
    expect_ids(byte_source(", `<a>`, `<s>`", ", 3, 3", "{`general.name`: `Phi-3 mini`}"), "<a> a<s> a",
               TENON_TEXT_CONTROL, "6 0 7 5 0");
    expect_ids(byte_source(", `<a>`", ", 3", "{`general.name`: 3}"), "<a> a", TENON_TEXT_CONTROL, "6 5 0");
}

Test(keys, ordinary_text_never_reaches_a_control_token)
{
    expect_ids(byte_source(", `ba`", ", 3", "{`ggml.merges`: [`b a`], `tenon.whole_words`: true}"), "ba", 0, "1 0");
    expect_ids(byte_source(", `ba`", ", 4", "{`ggml.eos_token_id`: 6}"), "ba", 0, "1 0");
    expect_ids(byte_source(", `<s>`", ", 3", "{`ggml.unknown_token_id`: 6}"), "azb", 0, "2");
    expect_ids(piece_source("{`tenon.stop_tokens`: [`ab`]}"), "ab", 0, "3 4 5");
    expect_text(heard_notices(), "");
}

Test(keys, usable_damage_is_used)
{
    expect_ids(byte_source(", ``, ``, `ab`, `<0xZZ>`", ", 1, 4, 77, 6", "{}"), "ab", TENON_TEXT_CONTROL, "2");
    expect_ids(byte_source(", `<a>`, `<a>`, `<a>`", ", 4, 4, 3", "{}"), "<a>", 0, "6");
    expect_ids(byte_source("", "", "{`ggml.merges`: [``, ` `, `ab`, `a `, `b a`, `x y`, `a b`, `a b`]}"), "ab", 0, "2");
    assert_mentions(heard_notices(), "6 of the 8 entries");
    expect_ids(byte_source("", ", 1", "{}"), "ab", 0, "2");
    assert_mentions(heard_notices(), "7 entries for 6 tokens");
    expect_ids(byte_source(format_text(", `%300d`, `%3000d`", 0, 0), ", 4, 1", "{}"), "ab", 0, "2");
    assert_mentions(heard_notices(), "longer than 2048*longer than 256");
    expect_ids(make_source("{`ggml.model`: `llama`, `ggml.tokens`: [`a`]}"), "a", TENON_TEXT_ADD_BOS, "0 0");
    expect_ids(make_source(format_text("{`ggml.model`: `llama`, `ggml.tokens`: [`%300d`]}", 0)), "", 0, "");
    assert_mentions(heard_notices(), "1 pieces are longer than 256");
}

Test(keys, other_damage_is_refused_by_name)
{
    static const char *const cases[][2] = {
        {"ggml.model", "[]"},          {"ggml.model", "7"},          {"ggml.pre", "1.5"},
        {"ggml.tokens", "[]"},         {"ggml.tokens", "[1, 2]"},    {"ggml.token_type", "[1, 1]"},
        {"ggml.merges", "[]"},         {"ggml.merges", "[1]"},       {"ggml.bos_token_id", "`a`"},
        {"ggml.add_bos_token", "`a`"}, {"tenon.stop_tokens", "[1]"}, {"tenon.patterns", "[true]"},
    };
    for (size_t i = 0; i < TENON_COUNT(cases); i++)
        expect_refusal(byte_source("", "", format_text("{`%s`: %s}", cases[i][0], cases[i][1])), TENON_ERR_DAMAGED,
                       cases[i][0]);
    expect_refusal(piece_source("{`ggml.scores`: [0.5]}"), TENON_ERR_DAMAGED, "1 entries for 10 tokens");
    expect_refusal(piece_source("{`ggml.model`: `wordpiece`}"), TENON_ERR_UNSUPPORTED, "\"wordpiece\"");
    expect_refusal(piece_source("{`tenon.space_prefix`: `odd`}"), TENON_ERR_UNSUPPORTED, "\"odd\"");
}

Test(keys, ids_out_of_range_are_refused)
{
    const struct trial trial = trial_open(piece_source("{}"));
    tenon_bytes text = {0};
    tenon_fault fault;
    cr_expect_eq(tokenizer_decode(trial.tokenizer, (int32_t[]){4, 10}, 2, 0, &text, &fault), TENON_ERR_INVALID);
    cr_expect(strstr(fault.cause, "10 at position 1"));
    cr_expect_eq(tokenizer_decode(trial.tokenizer, (int32_t[]){-1}, 1, 0, &text, &fault), TENON_ERR_INVALID);
    cr_expect_eq(text.length, 0);
    trial_close(trial);
}
