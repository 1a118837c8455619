/* Stop strings, and the ends of a text. */
#include <string.h>

#include "core/text/answer/rig.h"
#include "sdk/utf8.h"
#include "support/random.h"

Test(stops, the_first_to_be_complete_ends_the_text)
{
    static const char *const cases[][4] = {
        {"`the`", "in the wood", "[text]in ", "the"},
        {"[`e wo`, `never`]", "in the wood", "[text]in th", "e wo"},
        {"[`the wood`, `e w`]", "in the wood", "[text]in th", "e w"},
        {"[`od`, `wood`]", "in the wood", "[text]in the ", "wood"},
        {"`aab`", "aaab", "[text]a", "aab"},
        {"`in`", "in the wood", "", "in"},
        {"`\xC3\xA9`", "a\xC3\xA8\xC3\xA9z", "[text]a\xC3\xA8", "\xC3\xA9"},
        {"`<|im_start|>`", "a<|im_start|>b", "[text]a", "<|im_start|>"},
        {"`b`", "<think>abc</think>abc", "[think]abc[text]a", "b"},
        {"[``, `wooden`]", "in the wood", "[text]in the wood", ""},
        {"[]", "a<|im_start|>b", "[text]ab", ""},
    };
    const struct chat *chat = open_chat("qwen3", NULL);
    for (size_t i = 0; i < TENON_COUNT(cases); i++) {
        const struct played played = play(
            (struct script){.chat = chat, .members = format_text("`stop`: %s", cases[i][0]), .reply = cases[i][1]});
        cr_assert_str_eq(played.transcript, cases[i][2]);
        cr_assert_str_eq(played.stop_string, cases[i][3]);
        cr_assert_eq(played.finish, cases[i][3][0] ? TENON_FINISH_STOP_STRING : TENON_FINISH_STOP);
    }
}

Test(stops, only_what_is_undecided_is_held_back)
{
    const struct played played = play((struct script){
        .chat = open_chat("qwen3", NULL), .members = "`stop`: `woods`", .reply = "wool, woo", .ending = CANCELLED});
    cr_assert_str_eq(played.streamed, "[text]wool, ");
    cr_assert_str_eq(played.transcript, "[text]wool, woo");
    cr_assert_eq(played.finish, 0);
}

Test(stops, neither_a_call_nor_the_text_around_it_makes_one)
{
    const struct played played = play((struct script){.chat = open_chat("qwen3", NULL),
                                                      .members = TOOLS ", `stop`: [`ab`, `clock`]",
                                                      .reply = "a<tool_call>{`name`: `clock`}</tool_call>b"});
    cr_assert_str_eq(played.transcript, "[text]a[call clock]{}[text]b");
    cr_assert_eq(played.finish, TENON_FINISH_TOOL_CALLS);
}

static const char *random_word(uint64_t *seed, uint32_t length)
{
    char word[64] = "";
    for (uint32_t i = 0; i < length; i++)
        word[i] = "the"[random_below(seed, 3)];
    return format_text("%s", word);
}

Test(stops, they_agree_with_a_plain_search)
{
    const struct chat *chat = open_chat("qwen3", NULL);
    uint64_t seed = 1;
    for (int trial = 0; trial < 300; trial++) {
        const char *text = random_word(&seed, 60);
        const char *shorter = random_word(&seed, 4);
        const char *longer = random_word(&seed, 5);
        const char *in_short = strstr(text, shorter);
        const char *in_long = strstr(text, longer);
        const char *first = in_long && (!in_short || in_long + 5 <= in_short + 4) ? in_long : in_short;
        const int length = first ? (int)(first - text) : 60;

        const char *members = format_text("`prompt`: `a`, `stop`: [`%s`, `%s`]", shorter, longer);
        cr_assert_str_eq(play((struct script){.chat = chat, .members = members, .reply = text}).transcript,
                         length ? format_text("[text]%.*s", length, text) : "");
    }
}

Test(stops, invalid_bytes_are_replaced_unless_a_cancel_cut_them_short)
{
    struct script script = {.chat = open_chat("qwen3", NULL),
                            .members = "",
                            .reply = "<think>\xFF</think>\xE2\x82\xAC\xE2\x82z\xE2\x82",
                            .spelling = AS_BYTES,
                            .ending = CANCELLED};
    const char *start = "[think]" TENON_REPLACEMENT_CHARACTER "[text]\xE2\x82\xAC" TENON_REPLACEMENT_CHARACTER "z";
    cr_assert_str_eq(play(script).transcript, start);
    script.ending = CUT_SHORT;
    cr_assert_str_eq(play(script).transcript, format_text("%s" TENON_REPLACEMENT_CHARACTER, start));
}

Test(stops, ignored_stop_tokens_have_no_text)
{
    const struct played played = play(
        (struct script){.chat = open_chat("qwen3", NULL), .members = "`ignore_eos`: true", .reply = "a<|im_end|>b"});
    cr_assert_str_eq(played.transcript, "[text]ab");
    cr_assert_eq(played.finish, 0);
}
