/* A failed allocation is an error, and never another transcript. */
#include "core/text/answer/rig.h"
#include "support/allocations.h"

#define LONG_TEXT "a text that is long enough for each buffer on its way to have to grow at least once"

Test(answer_faults, any_allocation_may_fail)
{
    static const char *const cases[][3] = {
        {"qwen35moe", TOOLS ", `stop`: [`never`, `" LONG_TEXT "!`]",
         "<think>so</think>" LONG_TEXT "<tool_call><function=note><parameter=text>" LONG_TEXT
         "</parameter></function></tool_call>"},
        {"llama3", TOOLS ", `tool_choice`: `required`", "{`name`: `note`, `parameters`: {`text`: `a`}}"},
        {"gemma4-e", TOOLS, "<|tool_call>call:note{text:<|`|>" LONG_TEXT "<|`|>}<tool_call|>"},
        {"gptoss", "`grammar`: `root ::= [a-z]+`", "<|channel|>final<|message|>yes"},
    };
    for (size_t i = 0; i < TENON_COUNT(cases); i++) {
        /* Each has a chat of its own, so that making the token index fails too. */
        struct script script = {.chat = open_chat(cases[i][0], NULL), .members = cases[i][1], .reply = cases[i][2]};
        const struct played expected = play(script);
        cr_assert_not(expected.is_forbidden);
        script.chat = open_chat(cases[i][0], NULL);

        long successes = 0;
        for (bool failed = true; failed; successes++) {
            fail_allocation(successes);
            const struct played played = try_to_play(script);
            failed = allocation_failed();
            if (played.status == TENON_OK)
                cr_assert_str_eq(played.transcript, expected.transcript);
            else
                cr_assert(failed && played.status == TENON_ERR_NO_MEMORY, "%ld: %s", successes, played.fault.cause);
        }
        cr_assert_gt(successes, 5);
    }
}
