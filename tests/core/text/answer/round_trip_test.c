/* A turn that a template renders parses back to that turn. */
#include <string.h>

#include "core/text/answer/rig.h"

#define SETTINGS TOOLS ", `chat_template_kwargs`: {`enable_thinking`: true}"
#define QUESTION "{`role`: `user`, `content`: `hello`}"

/* The keys are in alphabetical order, as one template sorts them. */
#define NOTE                                                                                                           \
    "{`count`: -7, `loud`: true, `more`: {`a`: [1.5, `2`, {`b`: false}], `c`: null}, "                                 \
    "`text`: `12\\n\\`caf\xC3\xA9\\` {a:1}, <b>\\\\`}"
#define CALL(name, arguments)                                                                                          \
    "{`id`: `1`, `type`: `function`, `function`: {`name`: `" name "`, `arguments`: " arguments "}}"

static const char *rendered(const struct chat *chat, const char *members)
{
    struct prompt prompt = {0};
    tenon_fault fault;
    cr_assert_eq(chat_render(chat, NULL, 0, request_with(members), &prompt, &fault), TENON_OK, "%s", fault.cause);
    const char *text = format_text("%s", prompt.text.data);
    prompt_free(&prompt);
    return text;
}

/* With no `file`, the template is the plugin's own. */
static void check(const char *family, const char *file, bool shows_reasoning, bool has_several_calls)
{
    const char *path = file ? extra_fixture(format_text("public/templates/%s.jinja", file)) : NULL;
    const struct chat *chat = open_chat(family, path ? read_whole_file(path, NULL) : "");
    const char *prompt = rendered(chat, SETTINGS);
    const char *whole =
        rendered(chat, format_text(SETTINGS ", `add_generation_prompt`: false, `messages`: [" QUESTION ", {`role`: "
                                            "`assistant`, `content`: ``, `reasoning_content`: `so`, `thinking`: `so`, "
                                            "`tool_calls`: [" CALL("note", NOTE) "%s]}]",
                                   has_several_calls ? ", " CALL("clock", "{}") : ""));
    cr_assert_eq(strncmp(whole, prompt, strlen(prompt)), 0);

    const char *expected = format_text("%s[call note]" NOTE "%s", shows_reasoning ? "[think]so" : "",
                                       has_several_calls ? "[call clock]{}" : "");
    struct script script = {.chat = chat, .members = SETTINGS, .reply = whole + strlen(prompt)};
    const struct played played = play(script);
    cr_assert_str_eq(played.transcript, expected);
    cr_assert_eq(played.finish, TENON_FINISH_TOOL_CALLS);

    /* The grammar of a forced call lets the model write as it was taught. */
    script.reply = rendered(chat, SETTINGS ", `add_generation_prompt`: false, `messages`: [" QUESTION ", {`role`: "
                                           "`assistant`, `content`: ``, `reasoning_content`: `so`, `thinking`: `so`, "
                                           "`tool_calls`: [" CALL("note", "{`text`: `a`}") "]}]") +
                   strlen(prompt);
    script.members = SETTINGS ", `tool_choice`: `required`";
    const struct played forced = play(script);
    cr_assert_not(forced.is_forbidden, "%s", script.reply);
    cr_assert_str_eq(forced.transcript, format_text("%s[call note]{`text`: `a`}", shows_reasoning ? "[think]so" : ""));
}

Test(round_trip, default_templates)
{
    check("llama3", NULL, false, false);
    check("qwen3", NULL, true, true);
    check("qwen35moe", NULL, true, true);
    check("gemma4-e", NULL, true, true);
    check("gptoss", NULL, true, false);
}

Test(round_trip, llama_3)
{
    check("llama3", "meta-llama-Llama-3.1-8B-Instruct", false, false);
    check("llama3", "meta-llama-Llama-3.2-3B-Instruct", false, false);
}

Test(round_trip, qwen3)
{
    check("qwen3", "Qwen-Qwen3-0.6B", true, true);
    check("qwen3", "Qwen3-Coder", false, true);
}

Test(round_trip, qwen3_5)
{
    check("qwen35moe", "Qwen3.5-4B", true, true);
}

Test(round_trip, gemma_4)
{
    check("gemma4-e", "google-gemma-4-31B-it", true, true);
    check("gemma4-e", "google-gemma-4-31B-it-interleaved", true, true);
}

Test(round_trip, harmony)
{
    check("gptoss", "openai-gpt-oss-120b", true, false);
}
