/* What each parser makes of a reply, however it is cut. */
#include <string.h>

#include "core/text/answer/rig.h"
#include "sdk/checked.h"
#include "support/random.h"
#include "text/answer/pieces.h"
#include "text/chat/parts.h"

struct sample {
    const char *reply;
    const char *transcript; /* NULL if it all comes back as text */
};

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

Test(parsers, every_cut_of_a_sample_gives_its_transcript)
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

Test(parsers, spliced_samples_give_the_same_streamed_and_whole)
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

Test(parsers, values_that_nest_without_end_are_text)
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
