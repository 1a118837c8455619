/* The plugins' templates, and the published ones, on a chat with tools as a client sends it. */
#include "core/text/prompt/rig.h"
#include "llama/template.h"

#define TOOLS                                                                                                          \
    "`tools`: [{`type`: `function`, `function`: {`name`: `weather`, `description`: `Looks up`, `parameters`: {"        \
    "`type`: `object`, `required`: [`city`], `properties`: {`city`: {`type`: `string`, `description`: `Where`},"       \
    "`days`: {`type`: `array`, `items`: {`type`: `integer`}}, `unit`: {`type`: `string`, `enum`: [`C`, `F`]}}}}}]"

// clang-format off
static const char chat_with_tools[] = "{" TOOLS ", `chat_template_kwargs`: {`enable_thinking`: true}, `messages`: ["
    SAYS("developer", "Be brief.") ","
    "{`role`: `user`, `content`: [{`type`: `text`, `text`: `Hi`}]},"
    "{`role`: `assistant`, `content`: `Hello`, `reasoning_content`: `Old thought`, `tool_calls`: null},"
    SAYS("user", "Oslo or Rome?") ","
    "{`role`: `assistant`, `content`: null, `reasoning_content`: `New thought`, `tool_calls`: ["
        CALL("a", "weather", "{\\`city\\`: \\`Oslo\\`, \\`days\\`: [1, 2]}") ","
        CALL("b", "weather", "{\\`city\\`: \\`Rome\\`}") "]},"
    RESULT("a", "Cold") "," RESULT("b", "Warm") "]}";

static const char awkward_chat[] = "{`tools`: [{`type`: `function`, `function`: {`name`: `ping`}}], `messages`: ["
    SAYS("user", "Ask") ","
    "{`role`: `assistant`, `content`: `Wait`, `reasoning`: `Hm`, `tool_calls`: [" CALL("a", "ping", "") "]},"
    RESULT("a", "Pong") "," SAYS("system", "Late rule") "," SAYS("user", "Again") "]}";
// clang-format on

static const struct format {
    const char *family;
    const char *source; /* "" for the plugin's choice */
    const char *call;
    const char *published;
    const char *same_from; /* the published template also has dates or longer instructions before this */
} formats[] = {
    {"qwen3", "", "<tool_call>\n{\"name\": \"weather\", \"arguments\": {\"city\": \"Rome\"}}\n</tool_call>",
     "Qwen-Qwen3-0.6B", ""},
    {"qwen35", "", "<tool_call>\n<function=weather>\n<parameter=city>\nRome\n</parameter>\n</function>\n</tool_call>",
     "Qwen3.5-4B", "\n\nBe brief."},
    {"gemma4", "", "<|tool_call>call:weather{city:<|\"|>Rome<|\"|>}<tool_call|>", "google-gemma-4-31B-it", ""},
    {"gptoss", "", "to=functions.weather<|channel|>commentary json<|message|>{\"city\": \"Rome\"}<|call|>",
     "openai-gpt-oss-120b", "\n\nReasoning: "},
    {"qwen3", llama3_template, "{\"name\": \"weather\", \"parameters\": {\"city\": \"Rome\"}}<|eot_id|>",
     "meta-llama-Llama-3.2-3B-Instruct", "\n\nBe brief."},
};

static const char *prompt_with(const char *family, const char *source, const char *request)
{
    tenon_vocab *vocab = open_vocab(family, source);
    const char *text = spelled_prompt(vocab, request);
    tenon_vocab_free(vocab);
    return text;
}

static const char *published_template(const char *name)
{
    return read_whole_file(extra_fixture(format_text("public/templates/%s.jinja", name)), NULL);
}

static void expect_awkward_chat_shown(const char *family, const char *source)
{
    const char *text = prompt_with(family, source, awkward_chat);
    assert_mentions(text, "ping*Ask*ping*Pong*Again");
    assert_mentions(text, "Late rule");
}

Test(defaults, show_tools_calls_and_results)
{
    for (const struct format *format = formats; format < formats + TENON_COUNT(formats); format++) {
        const char *text = prompt_with(format->family, format->source, chat_with_tools);
        assert_mentions(text, format_text("Looks up*Where*Hi*Hello*Oslo or Rome?*Oslo*%s*Warm", format->call));
        assert_mentions(text, "Be brief.*Cold");
        cr_expect_null(strstr(text, "Old thought"));
        expect_awkward_chat_shown(format->family, format->source);
    }
    assert_mentions(heard_notices(), "has no chat template");
}

Test(defaults, a_format_without_tools_refuses_them)
{
    tenon_vocab *vocab = open_vocab("qwen3", llama2_template);
    const struct made made = make_within(vocab, chat_with_tools, AMPLE_ROOM);
    assert_refused(made.status, &made.fault, TENON_ERR_INVALID, "no way to call tools");
    expect_same(spelled_prompt(vocab, "{`messages`: [" SAYS("system", "s") "," SAYS("user", "a") "]}"),
                "[INST] <<SYS>>\ns\n<</SYS>>\n\na [/INST]");
    tenon_vocab_free(vocab);
}

Test(defaults, agree_with_the_published_templates)
{
    for (const struct format *format = formats; format < formats + TENON_COUNT(formats); format++) {
        const char *source = published_template(format->published);
        const char *ours = strstr(prompt_with(format->family, format->source, chat_with_tools), format->same_from);
        const char *theirs = strstr(prompt_with(format->family, source, chat_with_tools), format->same_from);
        cr_assert(ours && theirs, "%s", format->published);
        expect_same(ours, theirs);
        expect_awkward_chat_shown(format->family, source);
    }
    expect_awkward_chat_shown("qwen3", published_template("Qwen3-Coder"));
}
