/* Random weights have no idea of tools, so whatever is right in their replies was enforced. */
#include <limits.h>
#include <pthread.h>
#include <string.h>

#include "core/text/answer/rig.h"

#define SCHEMA                                                                                                         \
    "{`type`: `object`, `additionalProperties`: false, `required`: [`zone`, `hour`, `code`, `note`, `days`],"          \
    "`properties`: {`zone`: {`enum`: [`utc`, `1`]}, `hour`: {`type`: `integer`, `minimum`: -3, `maximum`: 23},"        \
    "`code`: {`type`: `string`, `pattern`: `^[0-9]{2}$`}, `note`: {`type`: `string`, `maxLength`: 6},"                 \
    "`days`: {`type`: `array`, `items`: {`type`: `boolean`}, `maxItems`: 2}}}"
#define ALARM(name, strict) "{`name`: `" name "`, `strict`: " strict ", `parameters`: " SCHEMA "}"
#define ALARMS "`tools`: [" ALARM("alarm", "false") ", " ALARM("alarm.set", "false") "]"
#define FORMAT "`response_format`: {`type`: `json_schema`, `json_schema`: {`name`: `a`, `schema`: " SCHEMA "}}"

static bool fits(json_t *value)
{
    const char *zone = "";
    const char *code = "";
    json_t *note = NULL;
    json_t *days = NULL;
    int hour = 0;
    if (json_unpack(value, "{s:s, s:i, s:s, s:o, s:o !}", "zone", &zone, "hour", &hour, "code", &code, "note", &note,
                    "days", &days) != 0)
        return false;
    size_t characters = 0;
    for (size_t i = 0; i < json_string_length(note); i++)
        characters += (json_string_value(note)[i] & 0xC0) != 0x80;
    for (size_t i = 0; i < json_array_size(days); i++) {
        if (!json_is_boolean(json_array_get(days, i)))
            return false;
    }
    return (strcmp(zone, "utc") == 0 || strcmp(zone, "1") == 0) && hour >= -3 && hour <= 23 && strlen(code) == 2 &&
           strspn(code, "0123456789") == 2 && json_is_string(note) && characters <= 6 && json_is_array(days) &&
           json_array_size(days) <= 2;
}

static void assert_fits(const char *text)
{
    json_t *value = json_loads(text, JSON_ALLOW_NUL, NULL);
    cr_assert(fits(value), "%s", text);
    json_decref(value);
}

static const char *request_of(const char *members, int seed)
{
    return quoted(
        format_text("{%s, `seed`: %d, `temperature`: 1000, `top_k`: 0, `top_p`: 1, `min_p`: 0}", members, seed));
}

/* Returns how many calls there were. Each must be to a tool whose name starts with `name`. */
static int check_reply(tenon_context *context, const char *members, int seed, const char *name)
{
    const char *request = request_of(members, seed);
    tenon_reply *reply = NULL;
    const tenon_event *event = NULL;
    tenon_bytes text = {0};
    int calls = 0;
    ASSERT_OK(tenon_ask(context, "hello", 5, request, strlen(request), &reply, &error));
    while (tenon_reply_next(reply, &event, NULL) == TENON_OK && event->kind != TENON_EVENT_DONE) {
        if (event->kind == TENON_EVENT_TEXT)
            tenon_bytes_append(&text, event->text, event->text_len);
        if (event->kind == TENON_EVENT_TOOL_CALL) {
            cr_assert_eq(strncmp(event->tool_name, name, strlen(name)), 0);
            assert_fits(event->text);
            calls++;
        }
    }
    ASSERT_OK(tenon_reply_next(reply, &event, &error));
    cr_assert_eq(event->finish, calls > 0 ? TENON_FINISH_TOOL_CALLS : TENON_FINISH_STOP, "%s",
                 tenon_bytes_string(&text));
    if (calls > 0)
        cr_assert_str_empty(tenon_bytes_string(&text));
    else
        assert_fits(tenon_bytes_string(&text));
    tenon_bytes_free(&text);
    tenon_reply_free(reply);
    return calls;
}

static tenon_context *open_tiny(const char *family, const char *jinja, uint32_t sequences)
{
    tenon_model *model = NULL;
    ASSERT_OK(try_cpu_model(folder_with_template(family, jinja), (tenon_model_options){0}, &model, &error));
    return open_sole_context(model, (tenon_context_options){.length = 4096, .sequences = sequences});
}

static void check(const char *family, const char *jinja)
{
    static const struct {
        const char *members, *name;
        int least_calls, most_calls;
    } cases[] = {
        {ALARMS ", `tool_choice`: `required`", "alarm", 1, INT_MAX},
        {ALARMS ", `tool_choice`: {`name`: `alarm.set`}", "alarm.set", 1, 1},
        {FORMAT, "", 0, 0},
        {"`tools`: [" ALARM("alarm", "true") "], `parallel_tool_calls`: false, " FORMAT, "alarm", 0, 1},
    };
    tenon_context *context = open_tiny(family, jinja, 1);
    for (int seed = 1; seed <= 3; seed++) {
        for (size_t i = 0; i < TENON_COUNT(cases); i++) {
            const int calls = check_reply(context, cases[i].members, seed, cases[i].name);
            cr_assert(calls >= cases[i].least_calls && calls <= cases[i].most_calls);
        }
    }
    tenon_context_free(context);
}

Test(forced, calls_and_answers_fit_their_schema_on_every_architecture)
{
    static const char *const models[][2] = {
        {"llama3", NULL},
        {"qwen3", "{# <think> #}a"},
        {"qwen35moe", NULL},
        {"gemma4-e", NULL},
        {"gptoss", NULL},

        /* These vocabularies lack the markup. */
        {"llama", "a"},
        {"llama3", "{# <tool_call> #}a"},
        {"llama", "{# <tool_call><parameter= #}a"},
    };
    for (size_t i = 0; i < TENON_COUNT(models); i++)
        check(models[i][0], models[i][1]);
}

struct racer {
    tenon_context *context;
    const char *request;
    tenon_reply *reply;
};

static void *start_reply(void *argument)
{
    struct racer *racer = argument;
    tenon_ask(racer->context, "a", 1, racer->request, strlen(racer->request), &racer->reply, NULL);
    return NULL;
}

Test(forced, the_first_constrained_replies_may_start_at_once)
{
    tenon_context *context = open_tiny("qwen3", NULL, 4);
    struct racer racers[4];
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) {
        racers[i] = (struct racer){context, request_of("`grammar`: `root ::= [z]`", i), NULL};
        cr_assert_eq(pthread_create(&threads[i], NULL, start_reply, &racers[i]), 0);
    }
    for (int i = 0; i < 4; i++) {
        const tenon_event *event = NULL;
        pthread_join(threads[i], NULL);
        ASSERT_OK(tenon_reply_next(racers[i].reply, &event, &error));
        cr_assert_str_eq(event->text, "z");
        tenon_reply_free(racers[i].reply);
    }
    tenon_context_free(context);
}

/* The random weights never end their reasoning by themselves. */
Test(forced, reasoning_ends_at_its_budget_and_the_schema_still_holds)
{
    const char *const openings[][2] = {{"qwen3", "<think>"},
                                       {"gemma4", "<|channel>thought"},
                                       {"gptoss", "<|start|>assistant<|channel|>analysis<|message|>"}};
    for (size_t i = 0; i < TENON_COUNT(openings); i++) {
        tenon_model *model = open_model(folder_with_template(openings[i][0], openings[i][1]));
        tenon_context *context = open_context(model, (tenon_context_options){.length = 512});
        cr_assert_eq(check_reply(context, "`reasoning_budget`: 5, " FORMAT, 1, ""), 0);

        const char *request = quoted("{`reasoning_budget`: 5, `max_tokens`: 20, `ignore_eos`: true, `seed`: 1}");
        tenon_reply *reply = NULL;
        const tenon_event *event = NULL;
        ASSERT_OK(tenon_ask(context, "hello", 5, request, strlen(request), &reply, &error));
        while (!event || event->kind != TENON_EVENT_DONE)
            ASSERT_OK(tenon_reply_next(reply, &event, &error));
        cr_assert(event->reasoning_tokens > 5 && event->reasoning_tokens < 10, "%u", event->reasoning_tokens);
        tenon_reply_free(reply);
        tenon_context_free(context);
        tenon_model_free(model);
    }
}
