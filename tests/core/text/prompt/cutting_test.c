/* Prompts that don't fit, and where the history ends. */
#include "core/text/prompt/rig.h"

#define LETTERS "{% for m in messages %}{{ m.content }}{% endfor %}{{ '>' if add_generation_prompt }}"

static struct prompt_room room_of(uint32_t context_length, uint32_t max_tokens)
{
    return (struct prompt_room){.context_length = context_length, .max_tokens = max_tokens, .logit_count = 100};
}

/* The messages are digits, each of which is a token. */
// clang-format off
#define LONG_CHAT "`messages`: [" SAYS("system", "00") ","                   \
    SAYS("user", "11") "," SAYS("assistant", "22") ","                       \
    SAYS("user", "33") "," SAYS("assistant", "44") "," RESULT("a", "55") "," \
    SAYS("system", "6") ","                                                  \
    SAYS("user", "77") "," SAYS("assistant", "88") ","                       \
    SAYS("user", "9999") "]"
// clang-format on

Test(cutting, whole_turns_go_and_system_messages_stay)
{
    static const struct {
        uint32_t context_length, max_tokens;
        const char *text;
    } cases[] = {
        {23, 0, "001122334455677889999>"}, {22, 1, "00334455677889999>"},    {19, 1, "00334455677889999>"},
        {19, 2, "00677889999>"},           {16, UINT32_MAX, "00677889999>"}, {14, UINT32_MAX, "0069999>"},
        {9, UINT32_MAX, "0069999>"},
    };
    tenon_vocab *vocab = open_vocab("qwen3", LETTERS);
    for (size_t i = 0; i < TENON_COUNT(cases); i++) {
        const struct made made = make_within(vocab, "{`truncate`: true, " LONG_CHAT "}",
                                             room_of(cases[i].context_length, cases[i].max_tokens));
        assert_ok(made.status, &made.fault);
        expect_same(made.text, cases[i].text);
        expect_same(format_text("%s>", made.history), cases[i].text);
        cr_expect_eq(made.count + made.cut_tokens, 22);
    }
    struct made made = make_within(vocab, "{`truncate`: true, " LONG_CHAT "}", room_of(8, 1));
    assert_refused(made.status, &made.fault, TENON_ERR_LIMIT, "has 8 tokens without its earlier turns*holds 8");
    made = make_within(vocab, "{" LONG_CHAT "}", room_of(20, 1));
    assert_refused(made.status, &made.fault, TENON_ERR_LIMIT, "has 22 tokens,*holds 20");
    tenon_vocab_free(vocab);
}

Test(cutting, the_most_turns_that_fit_are_kept)
{
    enum { TURNS = 37 };
    tenon_vocab *vocab = open_vocab("qwen3", LETTERS);
    const char *messages = SAYS("user", "123");
    for (int i = 1; i < TURNS; i++)
        messages = format_text("%s," SAYS("user", "123"), messages);
    const char *request = format_text("{`truncate`: true, `messages`: [%s]}", messages);
    for (uint32_t length = 5; length <= 3 * TURNS + 4; length++) {
        const struct made made = make_within(vocab, request, room_of(length, 1));
        assert_ok(made.status, &made.fault);
        cr_expect_eq(made.count, (length - 2) / 3 * 3 + 1, "in a context of %u", length);
    }
    tenon_vocab_free(vocab);
}

Test(cutting, a_raw_prompt_keeps_its_bos_and_its_end)
{
    tenon_vocab *vocab = open_vocab("llama", NULL);
    struct made made = make_within(vocab, "{`truncate`: true, `prompt`: `123456789`}", room_of(8, 100));
    expect_same(made.text, "«<s>»56789");
    cr_expect_eq(made.cut_tokens, 5);

    const char *end = make_within(vocab, "{`prompt`: [72, 73]}", AMPLE_ROOM).text;
    made = make_within(vocab, "{`truncate`: true, `prompt`: [70, 71, 72, 73]}", room_of(3, 1));
    expect_same(made.text, end);
    made = make_within(vocab, "{`truncate`: true, `prompt`: [70]}", room_of(1, 1));
    assert_refused(made.status, &made.fault, TENON_ERR_LIMIT, "has 1 *holds 1");
    tenon_vocab_free(vocab);
}

Test(cutting, the_history_ends_before_the_generation_prompt)
{
    tenon_vocab *vocab = open_vocab("qwen35", "");
    struct made made = make_within(vocab, "{`messages`: [" SAYS("user", "a") "]}", AMPLE_ROOM);
    expect_same(made.history, "«<|im_start|>»user\na«<|im_end|>»\n");
    cr_expect(made.ends_with_user);
    made = make_within(vocab, "{`messages`: [" SAYS("user", "a") "," RESULT("x", "b") "]}", AMPLE_ROOM);
    cr_expect(made.status == TENON_OK && !made.ends_with_user);
    made = make_within(vocab, "{`add_generation_prompt`: false, `messages`: [" SAYS("user", "a") "]}", AMPLE_ROOM);
    expect_same(made.history, "«<|im_start|>»user\na«<|im_end|>»");
    tenon_vocab_free(vocab);

    vocab = open_vocab("qwen3", "12{{ 3 if add_generation_prompt else raise_exception('no') }}");
    expect_same(make_within(vocab, "{`messages`: [" SAYS("user", "a") "]}", AMPLE_ROOM).history, "12");
    tenon_vocab_free(vocab);
}
