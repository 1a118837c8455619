/* How the template, the prompt and the request change the way in which a reply is parsed. */
#include <stdio.h>

#include "core/text/answer/rig.h"

static const char *heard(const char *family, const char *jinja, const char *members, const char *reply)
{
    return play((struct script){.chat = open_chat(family, jinja), .members = members, .reply = reply}).transcript;
}

Test(markup, the_template_tells_which_markup_a_fine_tune_has)
{
    const char *call = "<think>a</think>" CLOCK_JSON;
    cr_assert_str_eq(heard("llama3", "{# <think> <tool_call> #}a", TOOLS, call), "[think]a[call clock]{}");
    cr_assert_str_eq(heard("qwen35moe", "{# <tool_call> #}a", TOOLS, call), "[think]a[call clock]{}");
    cr_assert_str_eq(heard("qwen3", "{# <tool_call><parameter= #}a", TOOLS, NOTE_XML("")), "[call note]{}");
}

Test(markup, a_prompt_may_open_the_reasoning)
{
    cr_assert_str_eq(heard("qwen35moe", "a<think>\n", "", "so\n</think>\n\nyes"), "[think]so[text]yes");
    cr_assert_str_eq(heard("qwen35moe", "<think>\n\n</think>\n\n", "", "yes"), "[text]yes");
    cr_assert_str_eq(heard("gemma4-e", "<|channel>thought\n", "", "so<channel|>yes"), "[think]so[text]yes");
    cr_assert_str_eq(heard("gptoss", "<|channel|>analysis<|message|>", "", "so<|end|>"), "[think]so");
}

Test(markup, calls_are_text_unless_tools_may_be_called)
{
    cr_assert_str_eq(heard("qwen3", NULL, "", CLOCK_JSON), "[text]" CLOCK_JSON);
    cr_assert_str_eq(heard("qwen3", NULL, TOOLS ", `tool_choice`: `none`", CLOCK_JSON), "[text]" CLOCK_JSON);
    cr_assert_str_eq(heard("qwen3", NULL, "`prompt`: `<think>`", "<think>a</think>"), "[text]<think>a</think>");
}

Test(markup, without_parallel_calls_the_first_ends_the_reply)
{
    const struct played played = play((struct script){.chat = open_chat("qwen3", NULL),
                                                      .members = TOOLS ", `parallel_tool_calls`: false",
                                                      .reply = CLOCK_JSON CLOCK_JSON,
                                                      .ending = CUT_SHORT});
    cr_assert_str_eq(played.transcript, "[call clock]{}");
    cr_assert_eq(played.finish, TENON_FINISH_TOOL_CALLS);
}

Test(markup, a_call_that_is_cut_short_is_text)
{
    const char *reply = " to=functions.clock<|channel|>commentary<|message|>{}";
    const struct script script = {open_chat("gptoss", NULL), TOOLS, reply, AS_TOKENS, CUT_SHORT};
    cr_assert_str_eq(play(script).transcript, format_text("[text]%s", reply));
}

Test(markup, a_control_token_that_is_a_marker_reaches_the_parser)
{
    const char *folder = folder_with_template("qwen3", "a");
    const char *path = format_text("%s/tokenizer.json", folder);
    json_t *tokenizer = json_load_file(path, 0, NULL);
    const json_t *added = json_object_get(tokenizer, "added_tokens");
    for (size_t i = 0; i < json_array_size(added); i++)
        json_object_set_new(json_array_get(added, i), "special", json_true());
    cr_assert_eq(remove(path), 0);
    cr_assert_eq(json_dump_file(tokenizer, path, 0), 0);
    json_decref(tokenizer);

    struct script script = {.chat = open_folder(folder), .members = TOOLS, .reply = "<think>a</think>" CLOCK_JSON};
    cr_assert_str_eq(play(script).transcript, "[think]a[call clock]{}");
    script.members = "`prompt`: `a`";
    cr_assert_str_eq(play(script).transcript, "[text]a\n{`name`: `clock`, `arguments`: {}}\n");
}

Test(markup, the_schema_types_a_bare_value)
{
    static const char *const cases[][3] = {
        {"{}", "1", "1"},
        {"{`type`: [`string`, `null`]}", "1", "`1`"},
        {"{`type`: [`string`, `null`]}", "None", "null"},
        {"{`type`: `string`, `enum`: [`a`]}", "true", "`true`"},
        {"{`enum`: [`1`, 2]}", "1", "`1`"},
        {"{`enum`: [`1`, 2]}", "2", "2"},
        {"{`const`: `[]`}", "[]", "`[]`"},
        {"{`$ref`: `#/$defs/word`}", " 1", "` 1`"},
        {"{`$ref`: `#/$defs/loop`}", "1", "1"},
        {"{`allOf`: [{`$ref`: `#/$defs/word`}]}", "1", "`1`"},
        {"{`anyOf`: [{`type`: `string`}, {`type`: `integer`, `maximum`: 9}]}", "9", "9"},
        {"{`anyOf`: [{`type`: `string`}, {`type`: `integer`, `maximum`: 9}]}", "10", "`10`"},
        {"{`oneOf`: [{`type`: `string`}, {`type`: `integer`}]}", "0.5", "`0.5`"},
        {"{`type`: `integer`}", "0.5", "0.5"},
        {"{`type`: `number`}", "1e999", "1e999"},
    };
    const struct chat *chat = open_chat("qwen35moe", NULL);
    for (size_t i = 0; i < TENON_COUNT(cases); i++) {
        const char *tools =
            format_text("`tools`: [{`name`: `note`, `parameters`: {`properties`: {`a`: %s}, `$defs`: {`word`: {`type`: "
                        "`string`}, `loop`: {`anyOf`: [{`$ref`: `#/$defs/loop`}, {`$ref`: `#/$defs/loop`}]}}}}]",
                        cases[i][0]);
        const char *reply = format_text(NOTE_XML(PARAMETER("a", "%s")), cases[i][1]);
        const char *transcript = play((struct script){.chat = chat, .members = tools, .reply = reply}).transcript;
        cr_assert_str_eq(transcript, format_text("[call note]{`a`: %s}", cases[i][2]), "%s gives %s", cases[i][0],
                         transcript);
    }
}

Test(markup, a_value_is_typed_by_the_alternative_that_has_its_key)
{
    const char *tools = "`tools`: [{`name`: `note`, `parameters`: {`anyOf`: ["
                        "{`properties`: {`a`: {`type`: `string`}}}, {`properties`: {`b`: {`type`: `integer`}}}]}}]";
    cr_assert_str_eq(heard("qwen35moe", NULL, tools, NOTE_XML(PARAMETER("a", "1"))), "[call note]{`a`: `1`}");
    cr_assert_str_eq(heard("qwen35moe", NULL, tools, NOTE_XML(PARAMETER("b", "1"))), "[call note]{`b`: 1}");
}
