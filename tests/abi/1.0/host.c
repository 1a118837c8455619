/* A host against the 1.0 headers alone. It runs in tests/, and is given the folder of the two plugins beside it. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <tenon/tenon.h>

enum { SAVED_TOKENS = 10, CHECKED_TOKENS = 20, MOST_LOGITS = 512 };

static tenon_error *error;

static void require(int holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "failed: %s %s\n", what, tenon_error_cause(error));
    exit(EXIT_FAILURE);
}

#define REQUIRE(condition) require((condition), #condition)
#define CALL(call) require((call) == TENON_OK, #call)

/* The result lives until the next call. */
static char *read_file(const char *folder, const char *name, size_t *length)
{
    static _Alignas(float) char bytes[1 << 20];
    char path[256];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "rb");
    require(file != NULL, path);
    *length = fread(bytes, 1, sizeof bytes - 1, file);
    bytes[*length] = '\0';
    fclose(file);
    return bytes;
}

static tenon_context *load(tenon_runtime *runtime, const char *path, const char *device, const char *output)
{
    const tenon_model_options placement = {.size = sizeof placement, .threads = 1, .device = device};
    const tenon_context_options sizes = {.size = sizeof sizes, .length = 256, .kv_type = "f32", .output = output};
    tenon_model *model = NULL;
    tenon_context *context = NULL;
    CALL(tenon_model_open(runtime, path, &placement, &model, &error));
    CALL(tenon_context_create(model, &sizes, &context, &error));
    tenon_model_free(model);
    return context;
}

/* Carries the sequence on, two tokens at a time. */
static void match_transformers(tenon_context *context, const char *folder)
{
    size_t length = 0;
    int32_t ids[CHECKED_TOKENS];
    char *text = read_file(folder, "ids.txt", &length);
    for (int i = 0; i < CHECKED_TOKENS; i++, text++)
        ids[i] = (int32_t)strtol(text, &text, 10);
    const float *expected = (const float *)read_file(folder, "logits.f32", &length);
    const size_t width = tenon_context_row_width(context);
    REQUIRE(width <= MOST_LOGITS);
    for (uint32_t at = tenon_sequence_length(context, 0); at < CHECKED_TOKENS; at += 2) {
        float logits[2 * MOST_LOGITS];
        const tenon_run run = {
            .size = sizeof run, .tokens = ids + at, .token_count = 2, .logit_rows = 2, .logits = logits};
        CALL(tenon_evaluate(context, &run, 1, sizeof run, &error));
        for (size_t i = 0; i < 2 * width; i++)
            REQUIRE(fabsf(logits[i] - expected[at * width + i]) < 1e-3F);
    }
}

static void use_plugins(tenon_runtime *runtime)
{
    tenon_context *context = load(runtime, "models/llama/model.gguf", "frozen:0", NULL);
    tenon_text *plan = NULL;
    CALL(tenon_context_plan(context, &plan, &error));
    REQUIRE(strstr(tenon_text_data(plan), "frozen.add_up/1") && strstr(tenon_text_data(plan), "frozen:0"));
    match_transformers(context, "models/llama");
    tenon_text_free(plan);
    tenon_context_free(context);
}

static void restore_and_chat(tenon_runtime *runtime)
{
    tenon_context *context = load(runtime, "models/qwen35/model.gguf", "cpu", NULL);
    size_t length = 0;
    const char *saved = read_file("abi/1.0", "qwen35.sequence", &length);
    CALL(tenon_sequence_restore(context, 0, saved, length, &error));
    REQUIRE(tenon_sequence_length(context, 0) == SAVED_TOKENS);
    match_transformers(context, "models/qwen35");

    const char *request = "{\"max_tokens\": 5, \"ignore_eos\": true, \"logprobs\": true, \"top_logprobs\": 2}";
    tenon_reply *reply = NULL;
    const tenon_event *event = NULL;
    uint32_t scored = 0;
    CALL(tenon_ask(context, "hello", 5, request, strlen(request), &reply, &error));
    do {
        CALL(tenon_reply_next(reply, &event, &error));
        scored += event->kind == TENON_EVENT_TOKEN && event->top_count == 2 && event->logprob <= event->top_logprobs[0];
    } while (event->kind != TENON_EVENT_DONE);
    REQUIRE(scored == 5 && event->generated_tokens == 5 && event->finish == TENON_FINISH_MAX_TOKENS);
    tenon_reply_free(reply);
    tenon_context_free(context);
}

static void embed(tenon_runtime *runtime)
{
    tenon_context *context = load(runtime, "models/qwen3-embedding/model.gguf", "cpu", "hidden");
    const tenon_embed_input inputs[] = {{.size = sizeof *inputs, .text = "one", .text_len = 3},
                                        {.size = sizeof *inputs, .text = "two", .text_len = 3}};
    const tenon_embed_options options = {.size = sizeof options, .dimensions = 2};
    tenon_embeddings *embeddings = NULL;
    CALL(tenon_embed(context, inputs, 2, sizeof *inputs, &options, &embeddings, &error));
    const tenon_embedding *second = tenon_embeddings_get(embeddings, 1);
    REQUIRE(second->dimensions == 2 && fabsf(hypotf(second->values[0], second->values[1]) - 1) < 1e-5F);
    tenon_embeddings_free(embeddings);
    tenon_context_free(context);
}

int main(int count, char **words)
{
    REQUIRE(count == 2 && tenon_abi_revision() >= TENON_ABI_REVISION);
    const tenon_runtime_options options = {
        .size = sizeof options, .plugin_folder_count = 1, .plugin_folders = (const char *[]){words[1]}};
    tenon_runtime *runtime = NULL;
    CALL(tenon_runtime_create(&options, &runtime, &error));
    use_plugins(runtime);
    restore_and_chat(runtime);
    embed(runtime);

    tenon_model *model = NULL;
    REQUIRE(tenon_model_open(runtime, "absent.gguf", NULL, &model, &error) == TENON_ERR_NOT_FOUND);
    REQUIRE(strstr(tenon_error_cause(error), "absent.gguf") && tenon_error_remedy(error)[0]);
    tenon_error_free(error);
    tenon_runtime_free(runtime);
    return EXIT_SUCCESS;
}
