/* What each parser makes of a reply, however it is cut. */
#include <stdio.h>
#include <string.h>

#include "core/text/answer/rig.h"
#include "sdk/checked.h"
#include "support/random.h"
#include "text/chat/parts.h"
#include "text/chat/pieces.h"

struct sample {
    const char *reply;
    const char *transcript; /* NULL if it all comes back as text */
};

#define CLOCK_JSON "<tool_call>\n{`name`: `clock`, `arguments`: {}}\n</tool_call>"

static const struct sample json_samples[] = {
    {" plain <b> <tool text \n", NULL},
    {"\n", NULL},
    {"<think>\nso\n\nthen\n</think>\n\nit is\n", "[think]so\n\nthen[text]it is\n"},
    {"<think>\n\n</think>\n\nyes", "[text]yes"},
    {"\n<think>never </thin", "[think]never </thin"},
    {"a <think>b</think>", NULL},
    {"<thi", NULL},
    {"<think>" CLOCK_JSON "</think>" CLOCK_JSON, "[think]" CLOCK_JSON "[call clock]{}"},
    {"Wait.\n" CLOCK_JSON "\n" CLOCK_JSON "\n", "[text]Wait.[call clock]{}[call clock]{}"},
    {"a " CLOCK_JSON " b", "[text]a[call clock]{}[text] b"},
    {"<tool_call>{`arguments`:{`text`:`</tool_call>\\`\\\\`},`name`:`note`}</tool_call>",
     "[call note]{`text`: `</tool_call>\\`\\\\`}"},
    {"<tool_call>{`name`: `note`, `arguments`: {`text`: `\\ud83d\\ude00 \xC3\xA9`, `count`: -1.5e+3}}</tool_call>",
     "[call note]{`text`: `\\ud83d\\ude00 \xC3\xA9`, `count`: -1.5e+3}"},
    {"<tool_call>{`name`: `note`, `arguments`: {\n\t`text` :`a,b:  c`,`count`:1.0\n}}</tool_call>",
     "[call note]{`text`: `a,b:  c`, `count`: 1.0}"},
    {"a\n<tool_call>\n{`name`: `clock`, `arguments`: {}}\n", NULL},
    {"<tool_call>{`name`: `other`, `arguments`: {}}</tool_call>", NULL},
    {"<tool_call>{`name`: `clock`, `arguments`: []}</tool_call>", NULL},
    {"<tool_call>{`name`: `clock`, `arguments`: {`a`: 01}}</tool_call>", NULL},
    {"<tool_call>{`name`: `clock`, `arguments`: {`a`: [1,]}}</tool_call>", NULL},
    {"<tool_call>{`name`: `clock`, `arguments`: {`a`: `\\ud83d`}}</tool_call>", NULL},
    {"<tool_call>{`name`: `clock`}}</tool_call> </tool_call>", NULL},
    {"<tool_call>{`na\n" CLOCK_JSON, "[text]<tool_call>{`na[call clock]{}"},
    {"<tool_call>" CLOCK_JSON, "[text]<tool_call>[call clock]{}"},
    {NULL, NULL},
};

static const struct sample bare_samples[] = {
    {"{`name`: `note`, `parameters`: {`text`: `}`}}", "[call note]{`text`: `}`}"},
    {"\n<|python_tag|>{`type`: `function`, `name`: `clock`, `parameters`: {}}\n", "[call clock]{}"},
    {"Wait. <|python_tag|>{`name`: `clock`, `arguments`: {}}", "[text]Wait.[call clock]{}"},
    {"{`name`: `clock`, `parameters`: {}}; {`name`: `clock`, `parameters`: {}}", "[call clock]{}[call clock]{}"},
    {"Write {`name`: `clock`, `parameters`: {}}", NULL},
    {"{`name`: `clock`} is an answer", NULL},
    {"{`name`: `Paris`, `parameters`: {}}", NULL},
    {"{`name`: `clock`, `parameters`: {}", NULL},
    {"<|python_tag|>print({1}})", NULL},
    {"<think>a</think>", NULL},
    {NULL, NULL},
};

#define NOTE_XML(parameters) "<tool_call>\n<function=note>\n" parameters "</function>\n</tool_call>"
#define PARAMETER(key, value) "<parameter=" key ">\n" value "\n</parameter>\n"

static const struct sample xml_samples[] = {
    {NOTE_XML(PARAMETER("text", "12") PARAMETER("count", "12") PARAMETER("loud", "True")),
     "[call note]{`text`: `12`, `count`: 12, `loud`: true}"},
    {NOTE_XML(PARAMETER("text", "\n `a`\t</tool_call>\\\x01\n") PARAMETER("more", "{`a`: [null]}")),
     "[call note]{`text`: `\\n \\`a\\`\\t</tool_call>\\\\\\u0001\\n`, `more`: {`a`: [null]}}"},
    {NOTE_XML(PARAMETER("text", "") PARAMETER("count", "many")), "[call note]{`text`: ``, `count`: `many`}"},
    {"So:\n\n" NOTE_XML("") "\n" NOTE_XML("<parameter=text>{}</parameter>"),
     "[text]So:[call note]{}[call note]{`text`: `{}`}"},
    {NOTE_XML("<parameter=text>\nopen\n"), NULL},
    {NOTE_XML("stray"), NULL},
    {"<tool_call>\n<function=other>\n</function>\n</tool_call>", NULL},
    {CLOCK_JSON, NULL},
    {NULL, NULL},
};

static const struct sample gemma_samples[] = {
    {"<|channel>thought\nso\n<channel|>it is", "[think]so[text]it is"},
    {"<|channel>thought\n<channel|><|tool_call>call:clock{}<tool_call|><|tool_call>call:clock{ }<tool_call|>",
     "[call clock]{}[call clock]{}"},
    {"<|tool_call>call:note{count:-2,more:{a b:[1.5,true,None,{}],xml:lang:<|`|>de<|`|>},"
     "text:<|`|>`a`,\n}<tool_call|><|`|>}<tool_call|>",
     "[call note]{`count`: -2, `more`: {`a b`: [1.5, true, null, {}], `xml:lang`: `de`}, "
     "`text`: `\\`a\\`,\\n}<tool_call|>`}"},
    {"<|tool_call>call:note{<|`|>text<|`|>: `a`}<tool_call|>", "[call note]{`text`: `a`}"},
    {"<|tool_call>call:note{text:bare,count:1}<tool_call|>", NULL},
    {"<|tool_call>call:note{text:<|`|>open}<tool_call|>", NULL},
    {"<|tool_call>call:note{count:1}}<tool_call|>", NULL},
    {"<|channel>other<channel|>", NULL},
    {NULL, NULL},
};

#define ANALYSIS "<|channel|>analysis<|message|>so<|end|><|start|>assistant"

static const struct sample harmony_samples[] = {
    {ANALYSIS "<|channel|>final<|message|> it is\n", "[think]so[text] it is\n"},
    {ANALYSIS "<|channel|>commentary to=functions.note <|constrain|>json<|message|>{`text`:`<|end|>`}",
     "[think]so[call note]{`text`: `<|end|>`}"},
    {" to=functions.clock<|channel|>commentary json<|message|>{}\n", "[call clock]{}"},
    {"<|channel|>commentary<|message|>Wait.<|end|><|start|>assistant<|channel|>commentary to=functions.clock"
     "<|constrain|>json<|message|>{}<|end|><|start|>assistant to=functions.clock<|message|>{}",
     "[text]Wait.[call clock]{}[call clock]{}"},
    {"<|channel|>final <|constrain|>JSON<|message|>{}<|end|>", "[text]{}"},
    {"<|message|>yes", "[text]yes"},
    {" today <|end|> there is no header", NULL},
    {"oh<|channel|>final<|message|>yes", "[text]ohyes"},
    {"<|channel|>fin", NULL},
    {"<|channel|>other<|message|>a<|end|>", NULL},
    {"<|channel|>final<|end|>a", NULL},
    {"<|channel|>analysis to=python<|message|>{}", NULL},
    {"<|channel|>commentary to=functions.clock<|message|>{`a`", NULL},
    {NULL, NULL},
};

static const struct {
    const char *family;
    const struct sample *samples;
} formats[] = {{"qwen3", json_samples},
               {"llama3", bare_samples},
               {"qwen35moe", xml_samples},
               {"gemma4-e", gemma_samples},
               {"gptoss", harmony_samples}};

/* The first part has about `first` bytes. The rest is one part, or with a seed several short ones. */
static const char *parse_in_parts(const struct chat *chat, const char *reply, size_t first, uint64_t *seed)
{
    static const json_t *request;
    if (!request)
        request = request_with(TOOLS);
    struct transcript transcript = {0};
    const struct answer_options options = {.receive = transcribe, .receiver = &transcript};
    struct pieces pieces = {0};
    tenon_fault fault;
    void *state = NULL;
    bool is_ok = pieces_start(&pieces, request, &options, &fault) == TENON_OK;
    pieces.parsing.prompt = "";
    is_ok = is_ok && chat->parser->start(chat->markup, &pieces.parsing, &state, &fault) == TENON_OK;
    for (size_t part = first, left = strlen(reply); is_ok && left > 0; part = seed ? 1 + random_below(seed, 6) : left) {
        part = tenon_min(part, left);
        while ((reply[part] & 0xC0) == 0x80)
            part++;
        is_ok = chat->parser->take(state, reply, part, &fault) == TENON_OK;
        reply += part;
        left -= part;
    }
    if (!is_ok || chat->parser->finish(state, true, &fault) != TENON_OK)
        cr_assert_fail("%s", fault.cause);
    chat->parser->release(state);
    pieces_free(&pieces);
    return transcript_close(&transcript);
}

static void assert_same(const char *transcript, const char *expected, const char *reply)
{
    if (strcmp(transcript, expected) != 0)
        cr_assert_fail("%s\ngives %s\ninstead of %s", reply, transcript, expected);
}

Test(markup, every_cut_of_a_sample_gives_its_transcript)
{
    uint64_t seed = 1;
    for (size_t f = 0; f < TENON_COUNT(formats); f++) {
        const struct chat *chat = open_chat(formats[f].family, NULL);
        for (const struct sample *sample = formats[f].samples; sample->reply; sample++) {
            const char *reply = quoted(sample->reply);
            const char *expected = sample->transcript ? sample->transcript : format_text("[text]%s", sample->reply);
            for (size_t first = 0; first <= strlen(reply); first++) {
                assert_same(parse_in_parts(chat, reply, first, NULL), expected, reply);
                assert_same(parse_in_parts(chat, reply, first, &seed), expected, reply);
            }
            struct script script = {.chat = chat, .members = TOOLS, .reply = sample->reply};
            assert_same(play(script).transcript, expected, reply);
            script.spelling = AS_BYTES;
            const struct played played = play(script);
            assert_same(played.transcript, expected, reply);
            cr_assert_eq(played.finish, strstr(expected, "[call ") ? TENON_FINISH_TOOL_CALLS : TENON_FINISH_STOP);
        }
    }
}

static const char *spliced(const struct sample *samples, uint64_t *seed)
{
    uint32_t count = 1;
    while (samples[count].reply)
        count++;
    tenon_bytes bytes = {0};
    for (int part = 0; part < 4; part++) {
        const char *reply = samples[random_below(seed, count)].reply;
        const uint32_t length = (uint32_t)strlen(reply);
        const uint32_t start = random_below(seed, 2) ? 0 : random_below(seed, length);
        const uint32_t taken = random_below(seed, 2) ? length - start : random_below(seed, length - start);
        tenon_bytes_append_utf8(&bytes, reply + start, taken);
    }
    return quoted(keep_and_free(&bytes));
}

Test(markup, spliced_samples_give_the_same_streamed_and_whole)
{
    uint64_t seed = 2;
    for (size_t f = 0; f < TENON_COUNT(formats); f++) {
        const struct chat *chat = open_chat(formats[f].family, NULL);
        for (int trial = 0; trial < 1000; trial++) {
            const char *reply = spliced(formats[f].samples, &seed);
            assert_same(parse_in_parts(chat, reply, 1, &seed), parse_in_parts(chat, reply, 0, NULL), reply);
        }
    }
}

Test(markup, values_that_nest_without_end_are_text)
{
    static const char *const cases[][3] = {
        {"qwen3", "<tool_call>{`name`: `note`, `arguments`: {`more`: ", "}}</tool_call>"},
        {"gemma4-e", "<|tool_call>call:note{more:", "}<tool_call|>"},
    };
    static char nest[200001];
    memset(nest, '[', sizeof nest / 2);
    memset(nest + sizeof nest / 2, ']', sizeof nest / 2);
    for (size_t i = 0; i < TENON_COUNT(cases); i++) {
        const char *reply = format_text("%s%s%s", cases[i][1], nest, cases[i][2]);
        uint64_t seed = 3;
        const char *transcript = parse_in_parts(open_chat(cases[i][0], NULL), quoted(reply), 1, &seed);
        cr_assert(strcmp(transcript, format_text("[text]%s", reply)) == 0);
    }
}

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
        assert_same(play((struct script){.chat = chat, .members = tools, .reply = reply}).transcript,
                    format_text("[call note]{`a`: %s}", cases[i][2]), cases[i][0]);
    }
}

Test(markup, a_value_is_typed_by_the_alternative_that_has_its_key)
{
    const char *tools = "`tools`: [{`name`: `note`, `parameters`: {`anyOf`: ["
                        "{`properties`: {`a`: {`type`: `string`}}}, {`properties`: {`b`: {`type`: `integer`}}}]}}]";
    cr_assert_str_eq(heard("qwen35moe", NULL, tools, NOTE_XML(PARAMETER("a", "1"))), "[call note]{`a`: `1`}");
    cr_assert_str_eq(heard("qwen35moe", NULL, tools, NOTE_XML(PARAMETER("b", "1"))), "[call note]{`b`: 1}");
}
