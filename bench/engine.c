/* bench-engine MODEL [HISTORY_TOKENS]: what the engine adds to a step, and what the second turn of a chat computes. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <tenon/tenon.h>

#include "engine/context.h"
#include "sdk/os/thread.h"

#define TIMED_TOKENS 128
#define USUAL_HISTORY_TOKENS 4000

#define SCHEMA                                                                                                         \
    "{\"type\": \"object\", \"additionalProperties\": false, \"required\": [\"name\", \"age\", \"role\", \"tags\"],"   \
    " \"properties\": {\"name\": {\"type\": \"string\", \"maxLength\": 40},"                                           \
    "  \"age\": {\"type\": \"integer\", \"minimum\": 0, \"maximum\": 120}, \"role\": {\"enum\": [\"cook\", "           \
    "\"pilot\"]},"                                                                                                     \
    "  \"tags\": {\"type\": \"array\", \"items\": {\"type\": \"string\", \"maxLength\": 16}, \"maxItems\": 4}}}"

static const struct {
    const char *name;
    const char *fields;
} settings[] = {
    {"greedy", "\"temperature\": 0"},
    {"top-k 40, top-p, min-p", "\"temperature\": 0.8, \"top_k\": 40, \"top_p\": 0.95, \"min_p\": 0.05"},
    {"top-p alone", "\"temperature\": 1, \"top_k\": 0, \"top_p\": 0.95, \"min_p\": 0"},
    {"top-k 40, penalties, DRY",
     "\"top_k\": 40, \"repeat_penalty\": 1.1, \"presence_penalty\": 1, \"dry_multiplier\": 0.8"},
    {"top-k 40, JSON schema",
     "\"top_k\": 40, \"response_format\": {\"type\": \"json_schema\", \"json_schema\": {\"schema\": " SCHEMA "}}"},
};

static tenon_error *error;
static tenon_fault fault;

static void check(tenon_status status)
{
    if (status == TENON_OK)
        return;
    fprintf(stderr, "bench-engine: %s\n", error ? tenon_error_cause(error) : fault.cause);
    exit(1);
}

struct tally {
    uint32_t tokens;
    uint64_t step_nanoseconds; /* the model's, for single tokens */
    uint64_t choice_nanoseconds;
    uint64_t start_nanoseconds; /* of the latest request */
};

static void evaluate(tenon_context *context, const int32_t *tokens, uint32_t count, float *logits)
{
    const tenon_run run = {
        .size = sizeof run, .tokens = tokens, .token_count = count, .logit_rows = 1, .logits = logits};
    check(tenon_evaluate(context, &run, 1, sizeof run, &error));
}

/* What the scheduler does for a lone reply, with a clock around each part. */
static void time_reply(tenon_context *context, const char *fields, float *logits, struct tally *tally)
{
    char text[2048];
    snprintf(text, sizeof text,
             "{\"messages\": [{\"role\": \"user\", \"content\": \"Describe a person.\"}], \"seed\": %u, %s,"
             " \"chat_template_kwargs\": {\"enable_thinking\": false}}",
             tally->tokens, fields);
    json_t *request = NULL;
    struct generation generation = {0};
    const uint64_t begun = tenon_nanoseconds();
    check(request_parse(text, strlen(text), &request, &fault));
    check(generation_start(&generation, context, request, &fault));
    tally->start_nanoseconds = tenon_nanoseconds() - begun;

    check(tenon_sequence_truncate(context, 0, 0, NULL, &error));
    evaluate(context, generation.prompt.ids, generation.prompt.count, logits);
    for (uint32_t index = generation.prompt.count; !generation.finish && tally->tokens < TIMED_TOKENS; index++) {
        const uint64_t before = tenon_nanoseconds();
        check(generation_take(&generation, index, logits, false, &fault));
        const uint64_t between = tenon_nanoseconds();
        evaluate(context, &generation.latest_token, 1, logits);
        tally->choice_nanoseconds += between - before;
        tally->step_nanoseconds += tenon_nanoseconds() - between;
        tally->tokens++;
    }
    generation_free(&generation);
    json_decref(request);
}

static void time_choices(tenon_context *context)
{
    float *logits = calloc(tenon_context_row_width(context), sizeof *logits);
    if (!logits)
        check(tenon_fail_memory(&fault, "the logits"));
    printf("\n| Settings | Starting a reply, ms | Step, ms | From logits to events, ms | Share of a step |\n");
    printf("|---|---|---|---|---|\n");
    for (size_t s = 0; s < TENON_COUNT(settings); s++) {
        struct tally tally = {0};
        while (tally.tokens < TIMED_TOKENS)
            time_reply(context, settings[s].fields, logits, &tally);
        const double step = (double)tally.step_nanoseconds / 1e6 / tally.tokens;
        const double choice = (double)tally.choice_nanoseconds / 1e6 / tally.tokens;
        printf("| %s | %.1f | %.1f | %.3f | %.2f%% |\n", settings[s].name, (double)tally.start_nanoseconds / 1e6, step,
               choice, 100 * choice / step);
    }
    free(logits);
}

static tenon_event finish_turn(tenon_context *context, const char *question, const char *history, bool cancels)
{
    tenon_reply *reply = NULL;
    const tenon_event *event = NULL;
    check(tenon_ask(context, question, strlen(question), history, strlen(history), &reply, &error));
    if (cancels)
        tenon_reply_cancel(reply);
    do
        check(tenon_reply_next(reply, &event, &error));
    while (event->kind != TENON_EVENT_DONE);
    const tenon_event done = *event;
    tenon_reply_free(reply);
    return done;
}

/* The history holds another answer than the one generated, as it does when a template drops the reasoning. */
static void time_turns(tenon_context *context, uint32_t history_tokens)
{
    const char *first_settings = "{\"max_tokens\": 16, \"ignore_eos\": true}";
    tenon_bytes question = {0};
    for (uint32_t i = 0; finish_turn(context, tenon_bytes_string(&question), "{}", true).prompt_tokens < history_tokens;
         i++)
        tenon_bytes_print(&question, "Fact %u is worth keeping. ", i);
    tenon_bytes history = {0};
    tenon_bytes_print(&history,
                      "{\"max_tokens\": 1, \"messages\": [{\"role\": \"user\", \"content\": \"%s\"},"
                      " {\"role\": \"assistant\", \"content\": \"Noted.\"}]}",
                      tenon_bytes_string(&question));

    printf("| Turn | Prompt tokens | Computed | Seconds |\n|---|---|---|---|\n");
    for (int turn = 1; turn <= 2; turn++) {
        const uint64_t begun = tenon_nanoseconds();
        const tenon_event done = turn == 1 ? finish_turn(context, tenon_bytes_string(&question), first_settings, false)
                                           : finish_turn(context, "And now?", tenon_bytes_string(&history), false);
        printf("| %d | %u | %u | %.2f |\n", turn, done.prompt_tokens, done.prompt_tokens - done.cached_tokens,
               (double)(tenon_nanoseconds() - begun) / 1e9);
    }
    tenon_bytes_free(&question);
    tenon_bytes_free(&history);
}

int main(int argc, char **argv)
{
    const long history_tokens = argc == 3 ? strtol(argv[2], NULL, 10) : USUAL_HISTORY_TOKENS;
    if (argc < 2 || argc > 3 || history_tokens < 1 || history_tokens > 1000000) {
        fputs("usage: bench-engine MODEL [HISTORY_TOKENS]\n", stderr);
        return 2;
    }
    const char *folder = PLUGIN_FOLDER;
    const tenon_runtime_options search = {.size = sizeof search, .plugin_folder_count = 1, .plugin_folders = &folder};
    const tenon_context_options options = {.size = sizeof options, .length = (uint32_t)history_tokens + 512};
    tenon_runtime *runtime = NULL;
    tenon_model *model = NULL;
    tenon_context *context = NULL;
    check(tenon_runtime_create(&search, &runtime, &error));
    check(tenon_model_open(runtime, argv[1], NULL, &model, &error));
    check(tenon_context_create(model, &options, &context, &error));
    time_turns(context, (uint32_t)history_tokens);
    time_choices(context);
    tenon_context_free(context);
    tenon_model_free(model);
    tenon_runtime_free(runtime);
    return 0;
}
