/* Which replies a constraint lets through, and which requests are refused. */
#include <string.h>

#include "core/text/answer/rig.h"

#define OBJECT "`response_format`: {`type`: `json_object`}"
#define REQUIRED TOOLS ", `tool_choice`: `required`"
#define NAMED TOOLS ", `tool_choice`: {`type`: `function`, `function`: {`name`: `note`}}"
#define STRICT "`tools`: [{`name`: `clock`, `strict`: true}, {`name`: `note`}]"
#define CALL(name, arguments) "<tool_call>\n{`name`: `" name "`, `arguments`: " arguments "}\n</tool_call>"
#define FINAL "<|channel|>final<|message|>"

struct sample {
    const char *members;
    const char *reply;
    const char *transcript; /* NULL if the reply is forbidden */
};

static void check(const struct chat *chat, const struct sample *samples, size_t count)
{
    for (const struct sample *sample = samples; sample < samples + count; sample++) {
        const struct played played =
            play((struct script){.chat = chat, .members = sample->members, .reply = sample->reply});
        cr_assert_eq(played.is_forbidden, !sample->transcript, "%s", sample->reply);
        if (sample->transcript)
            cr_assert_str_eq(played.transcript, sample->transcript);
    }
}

static const struct sample tagged[] = {
    {OBJECT, "{}", "[text]{}"},
    {OBJECT, "<think>\nso\n</think>\n\n{}", "[think]so[text]{}"},
    {OBJECT, "yes", NULL},
    {OBJECT, "{", NULL},
    {OBJECT, "<think>so", NULL},
    {OBJECT, "<think>so</think>\n\nyes</think>\n\n{}", NULL},
    {"`grammar`: `root ::= [ \\\\n]+ [a-z]`", "<think></think>\n\n\n a", "[text]\n a"},
    {"`grammar`: `root ::= [a-z]`", "ab", NULL},
    {"`grammar`: `root ::= [a-z]`, `prompt`: `a`", "<think></think>\n\na", NULL},
    {"`grammar`: ``, `response_format`: {`type`: `text`}", "yes", "[text]yes"},
    {TOOLS ", " OBJECT, CALL("clock", "{}"), "[call clock]{}"},
    {TOOLS ", " OBJECT, "{}", "[text]{}"},
    {TOOLS ", " OBJECT, "yes", NULL},
    {REQUIRED, "<think>so</think>\n\n" CALL("clock", "{}") "\n" CALL("note", "{`text`: `a`}"),
     "[think]so[call clock]{}[call note]{`text`: `a`}"},
    {REQUIRED, "", NULL},
    {REQUIRED, "Wait." CALL("clock", "{}"), NULL},
    {REQUIRED, CALL("other", "{}"), NULL},
    {REQUIRED, CALL("clock", "{`a`: 1}"), NULL},
    {REQUIRED, CALL("note", "{}"), NULL},
    {REQUIRED, CALL("note", "{`text`: 1}"), NULL},
    {REQUIRED ", " OBJECT, "{}", NULL},
    {NAMED, CALL("clock", "{}"), NULL},
    {NAMED, CALL("note", "{`text`: ``}") "\n" CALL("note", "{`text`: ``}"), "[call note]{`text`: ``}"},
    {STRICT, "yes", "[text]yes"},
    {STRICT, "Wait.\n" CALL("note", "{`a`: 1}"), "[text]Wait.[call note]{`a`: 1}"},
    {STRICT, "Wait.\n" CALL("clock", "{`a`: 1}"), NULL},
};

Test(constraints, they_bind_the_answer_and_leave_reasoning_free)
{
    check(open_chat("qwen3", "{# <think> #}a"), tagged, TENON_COUNT(tagged));
}

Test(constraints, markup_may_be_spelled_out_of_ordinary_tokens)
{
    check(open_chat("llama3", "{# <think> <tool_call> #}a"), tagged, TENON_COUNT(tagged));
}

Test(constraints, reasoning_follows_the_prompt)
{
    const struct sample opened[] = {{OBJECT, "so</think>\n\n{}", "[think]so[text]{}"}, {OBJECT, "{}", NULL}};
    const struct sample closed[] = {{OBJECT, "{}", "[text]{}"}, {OBJECT, "<think></think>\n\n{}", NULL}};
    check(open_chat("qwen35moe", "<think>\n"), opened, TENON_COUNT(opened));
    check(open_chat("qwen35moe", "<think>\n\n</think>\n\n"), closed, TENON_COUNT(closed));
    check(open_chat("qwen3", NULL), closed, TENON_COUNT(closed));

    const char *thought = "<|channel>thought\nso<channel|>{}";
    check(open_chat("gemma4-e", "<|think|>"), &(struct sample){OBJECT, thought, "[think]so[text]{}"}, 1);
    check(open_chat("gemma4-e", NULL), &(struct sample){OBJECT, thought, NULL}, 1);
}

Test(constraints, harmony_writes_its_headers)
{
    const struct sample samples[] = {
        {OBJECT, ANALYSIS FINAL "{}", "[think]so[text]{}"},
        {OBJECT, FINAL "{}", "[text]{}"},
        {OBJECT, "{}", NULL},
        {OBJECT, FINAL "yes", NULL},
        {REQUIRED, ANALYSIS "<|channel|>commentary to=functions.clock <|constrain|>json<|message|>{}",
         "[think]so[call clock]{}"},
        {REQUIRED, ANALYSIS FINAL "{}", NULL},
        {STRICT, FINAL "yes", "[text]yes"},
        {STRICT, " to=functions.clock<|channel|>commentary json<|message|>{`a`: 1}", NULL},
    };
    check(open_chat("gptoss", NULL), samples, TENON_COUNT(samples));
}

Test(constraints, a_bound_answer_is_never_read_as_markup)
{
    static const char *const cases[][3] = {
        {"llama3", "", "{`a`: `<|python_tag|>{}`}"},
        {"qwen3", "", "{`a`: `<tool_call></tool_call>`}"},
        {"gptoss", "<|channel|>final<|message|>", "{`a`: `<|end|>`}"},
    };
    for (size_t i = 0; i < TENON_COUNT(cases); i++) {
        const struct chat *chat = open_chat(cases[i][0], format_text("a%s", cases[i][1]));
        const struct played played = play((struct script){chat, TOOLS ", " OBJECT, cases[i][2], AS_BYTES, ENDED});
        cr_assert_not(played.is_forbidden);
        cr_assert_str_eq(played.transcript, format_text("[text]%s", cases[i][2]));
    }
}

#define SCHEMA(schema) "`response_format`: {`type`: `json_schema`, `json_schema`: {`schema`: " schema "}}"
#define FORCED(function) "`tool_choice`: `required`, `tools`: [{`name`: `a`}, {`function`: " function "}]"
#define UNENFORCEABLE "{`properties`: {`a`: {`type`: `array`, `uniqueItems`: true}}}"

Test(constraints, a_bad_request_is_refused_with_its_path)
{
    static const struct {
        const char *members;
        tenon_status status;
        const char *words;
    } cases[] = {
        {"`stop`: [1]", TENON_ERR_INVALID, "\"stop\""},
        {"`grammar`: 1", TENON_ERR_INVALID, "\"grammar\""},
        {"`grammar`: `root ::= missing`", TENON_ERR_INVALID, "missing"},
        {"`grammar`: `root ::= [a]`, " OBJECT, TENON_ERR_INVALID, "both"},
        {"`ignore_eos`: true, " OBJECT, TENON_ERR_INVALID, "\"ignore_eos\""},
        {"`response_format`: `json`", TENON_ERR_INVALID, "response_format.type"},
        {"`response_format`: {`type`: `json_schema`}", TENON_ERR_INVALID, "response_format.json_schema.schema"},
        {"`response_format`: {`type`: `text`, `schema`: {}}", TENON_ERR_INVALID, "response_format.schema"},
        {SCHEMA(UNENFORCEABLE), TENON_ERR_UNSUPPORTED, "response_format.json_schema.schema"},
        {"`tool_choice`: `required`", TENON_ERR_INVALID, "no \"tools\""},
        {TOOLS ", `tool_choice`: `any`", TENON_ERR_INVALID, "\"tool_choice\" must"},
        {TOOLS ", `tool_choice`: {`name`: `other`}", TENON_ERR_INVALID, "\"other\""},
        {TOOLS ", `parallel_tool_calls`: 1", TENON_ERR_INVALID, "parallel_tool_calls"},
        {TOOLS ", `prompt`: `a`", TENON_ERR_INVALID, "tools"},
        {FORCED("{}"), TENON_ERR_INVALID, "tools[1].function.name"},
        {FORCED("{`name`: `a`}"), TENON_ERR_INVALID, "earlier tool"},
        {FORCED("{`name`: `b>`}"), TENON_ERR_UNSUPPORTED, "tools[1].function.name"},
        {FORCED("{`name`: `b`, `strict`: 1}"), TENON_ERR_INVALID, "tools[1].function.strict"},
        {FORCED("{`name`: `b`, `parameters`: []}"), TENON_ERR_INVALID, "tools[1].function.parameters"},
        {FORCED("{`name`: `b`, `parameters`: {`type`: `array`}}"), TENON_ERR_INVALID, "parameters.type"},
        {FORCED("{`name`: `b`, `parameters`: " UNENFORCEABLE "}"), TENON_ERR_UNSUPPORTED,
         "tools[1].function.parameters"},
    };
    const struct chat *chat = open_chat("qwen3", NULL);
    for (size_t i = 0; i < TENON_COUNT(cases); i++) {
        const struct played played =
            try_to_play((struct script){.chat = chat, .members = cases[i].members, .reply = ""});
        cr_assert_eq(played.status, cases[i].status, "%s: %s", cases[i].members, played.fault.cause);
        cr_assert_not_null(strstr(played.fault.cause, cases[i].words), "%s", played.fault.cause);
    }
}

Test(constraints, without_a_parser_an_answer_is_bound_but_tools_are_refused)
{
    const struct chat *chat = open_chat("gpt2", "a");
    const struct sample samples[] = {{OBJECT, "{}", "[text]{}"}, {OBJECT, "yes", NULL}};
    check(chat, samples, TENON_COUNT(samples));
    cr_assert_eq(try_to_play((struct script){.chat = chat, .members = TOOLS, .reply = ""}).status,
                 TENON_ERR_UNSUPPORTED);
}
