/* Loading, chatting, saving and converting, while the system fails. */
#include <dirent.h>
#include <stdio.h>
#include <string.h>

#include "faults/calls.h"
#include "faults/sweep.h"
#include "support/paths.h"
#include "support/scratch.h"

#define KIND(call) (1U << (call))
#define EARLIER "an earlier file"

static tenon_status read_reply(struct trip *trip, tenon_context *context, const char *request, tenon_image *image)
{
    tenon_reply *reply = NULL;
    const tenon_event *event = NULL;
    tenon_status status =
        tenon_reply_start_with_images(context, request, strlen(request), &image, image != NULL, &reply, &trip->error);
    while (status == TENON_OK && (!event || event->kind != TENON_EVENT_DONE)) {
        status = tenon_reply_next(reply, &event, &trip->error);
        if (status == TENON_OK) {
            trip_note(trip, event->text, event->text_len);
            trip_note(trip, &event->logprob, sizeof event->logprob);
            trip_note(trip, &event->prompt_tokens, sizeof event->prompt_tokens);
        }
    }
    tenon_reply_free(reply);
    return status;
}

struct loading {
    const char *path;
    tenon_model_options options;
};

static tenon_status load(struct trip *trip)
{
    const struct loading *loading = trip->settings;
    const tenon_context_options sizes = {.size = sizeof sizes, .length = 32, .step_tokens = 32, .step_outputs = 4};
    tenon_model_options options = loading->options;
    options.size = sizeof options;
    options.device = "cpu";
    tenon_runtime *runtime = NULL;
    tenon_model *model = NULL;
    tenon_context *context = NULL;
    tenon_status status = tenon_runtime_create(NULL, &runtime, &trip->error);
    if (status == TENON_OK)
        status = tenon_model_open(runtime, loading->path, &options, &model, &trip->error);
    if (status == TENON_OK)
        status = tenon_context_create(model, &sizes, &context, &trip->error);
    if (status == TENON_OK)
        status = read_reply(trip, context, "{\"prompt\": \"the\", \"max_tokens\": 2, \"seed\": 1, \"logprobs\": true}",
                            NULL);
    tenon_context_free(context);
    tenon_model_free(model);
    tenon_runtime_free(runtime);
    return status;
}

Test(faults, loading_shards_into_a_private_copy)
{
    const struct loading loading = {model_file("qwen3moe/model-00001-of-00003.gguf"),
                                    {.threads = 2, .private_copy = 1}};
    sweep((struct sweep){load, &loading, .kinds = KIND(ALLOCATION) | KIND(READ) | KIND(WRITE) | KIND(THREAD_START)});
}

Test(faults, loading_a_folder_with_an_adapter)
{
    const tenon_adapter adapter = {model_file("lora/llama/peft"), 1};
    const struct loading loading = {model_file("llama/hf"), {.threads = 1, .adapters = &adapter, .adapter_count = 1}};
    sweep((struct sweep){load, &loading, .kinds = KIND(ALLOCATION) | KIND(READ)});
}

Test(faults, loading_a_draft_and_a_projector)
{
    const struct loading loading = {model_file("qwen35-vision/model.gguf"),
                                    {.threads = 1,
                                     .projector = model_file("qwen35-vision/mmproj.gguf"),
                                     .image_tokens = 16,
                                     .draft = model_file("qwen35/model.gguf"),
                                     .draft_tokens = 2}};
    sweep((struct sweep){load, &loading, .kinds = KIND(ALLOCATION) | KIND(READ)});
}

/* One context serves all the runs, so each also shows that the failure before it did no harm. */
struct talking {
    tenon_model *model;
    tenon_context *context;
    const char *request;
};

static void sweep_context(journey *run, const char *path, const char *projector, const char *request)
{
    struct talking talking = {.request = request};
    ASSERT_OK(try_cpu_model(model_file(path), (tenon_model_options){.projector = projector}, &talking.model, &error));
    talking.context =
        open_context(talking.model, (tenon_context_options){.length = 1024, .sequences = 2, .kv_type = "f32"});
    sweep((struct sweep){run, &talking, .kinds = KIND(ALLOCATION)});
    tenon_context_free(talking.context);
    tenon_model_free(talking.model);
}

static tenon_status chat(struct trip *trip)
{
    static const uint8_t pixels[3 * 4] = {255, 0, 0, 0, 255, 0, 0, 0, 255};
    const struct talking *talking = trip->settings;
    tenon_image *image = NULL;
    tenon_status status = TENON_OK;
    if (tenon_model_image_tokens(talking->model) > 0)
        status = tenon_image_create(talking->model, pixels, 2, 2, 0, &image, &trip->error);
    if (status == TENON_OK)
        status = read_reply(trip, talking->context, talking->request, image);
    tenon_image_free(image);
    return status;
}

Test(faults, chatting_with_a_forced_call)
{
    sweep_context(
        chat, "qwen35/model.gguf", NULL,
        "{\"messages\": [{\"role\": \"user\", \"content\": \"What is the time in the east of the country?\"}],"
        " \"tools\": [{\"name\": \"clock\", \"parameters\": {\"properties\": {\"zone\": {\"enum\": [\"utc\"]}}}}],"
        " \"tool_choice\": \"required\", \"reasoning_budget\": 1, \"max_tokens\": 12, \"seed\": 1,"
        " \"stop\": [\"never\"], \"dry_multiplier\": 1, \"logprobs\": true, \"top_logprobs\": 2}");
}

Test(faults, chatting_about_a_picture)
{
    sweep_context(
        chat, "gemma4-vision/model.gguf", model_file("gemma4-vision/mmproj.gguf"),
        "{\"messages\": [{\"role\": \"user\", \"content\": [{\"type\": \"image\"}]}, {\"role\": \"assistant\","
        " \"content\": \"It is\"}], \"continue_final_message\": true, \"max_tokens\": 3, \"seed\": 1}");
}

static tenon_status save(struct trip *trip)
{
    static char saved[1 << 20];
    tenon_context *context = ((const struct talking *)trip->settings)->context;
    float logits[512];
    tenon_run run = {.size = sizeof run, .tokens = (int32_t[]){5, 6, 7}, .token_count = 3};
    uint64_t bytes = 0;
    TENON_TRY(tenon_sequence_truncate(context, 0, 0, NULL, &trip->error));
    TENON_TRY(tenon_evaluate(context, &run, 1, sizeof run, &trip->error));
    TENON_TRY(tenon_sequence_checkpoint(context, 0, &trip->error));
    TENON_TRY(tenon_sequence_save(context, 0, saved, sizeof saved, &bytes, &trip->error));
    TENON_TRY(tenon_sequence_restore(context, 1, saved, bytes, &trip->error));
    run.sequence = run.logit_rows = 1;
    run.logits = logits;
    TENON_TRY(tenon_evaluate(context, &run, 1, sizeof run, &trip->error));
    trip_note(trip, saved, bytes);
    trip_note(trip, logits, tenon_context_row_width(context) * sizeof *logits);
    return TENON_OK;
}

Test(faults, saving_and_restoring)
{
    sweep_context(save, "qwen35/hf", NULL, NULL);
}

struct converting {
    tenon_runtime *runtime;
    const char *input;
    const char *type;
    const char *output;
    const char *expected;
    size_t expected_bytes;
};

static tenon_status convert(struct trip *trip)
{
    const struct converting *converting = trip->settings;
    const tenon_convert_options options = {.size = sizeof options, .threads = 2};
    tenon_text *report = NULL;
    TENON_TRY(tenon_convert(converting->runtime, converting->input, converting->output, converting->type, &options,
                            &report, &trip->error));
    trip_note(trip, tenon_text_data(report), tenon_text_length(report));
    tenon_text_free(report);
    return TENON_OK;
}

/* The whole new file, or else the earlier one. */
static bool has_right_output(const void *settings, tenon_status status)
{
    static char found[1 << 20];
    const struct converting *converting = settings;
    FILE *file = fopen(converting->output, "rb");
    const size_t bytes = fread(found, 1, sizeof found, file);
    fclose(file);
    if (status != TENON_OK)
        return bytes == strlen(EARLIER) && memcmp(found, EARLIER, bytes) == 0;
    write_scratch_text("out/model.gguf", EARLIER);
    return bytes == converting->expected_bytes && memcmp(found, converting->expected, bytes) == 0;
}

static void sweep_conversion(const char *input, const char *type, unsigned kinds)
{
    struct converting converting = {open_runtime(NULL), input, type,
                                    .output = write_scratch_text("out/model.gguf", EARLIER)};
    cr_assert_eq(convert(&(struct trip){.settings = &converting}), TENON_OK);
    converting.expected = read_whole_file(converting.output, &converting.expected_bytes);
    sweep((struct sweep){convert, &converting, has_right_output, kinds});
    tenon_runtime_free(converting.runtime);

    DIR *folder = opendir(scratch_file("out"));
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder))
        cr_expect_null(strstr(entry->d_name, "partial"), "%s is left behind", entry->d_name);
    closedir(folder);
}

Test(faults, converting_a_folder)
{
    sweep_conversion(model_file("qwen3/hf"), "Q8_0", KIND(ALLOCATION) | KIND(READ) | KIND(WRITE));
}

Test(faults, converting_ollamas_dialect)
{
    sweep_conversion(model_file("gptoss/model-ollama-mxfp4.gguf"), NULL, KIND(ALLOCATION) | KIND(READ) | KIND(WRITE));
}

Test(faults, the_watch_sees_what_the_library_holds)
{
    watch_begin();
    tenon_model *model = open_model(model_file("llama/model.gguf"));
    tenon_context *context = open_context(model, (tenon_context_options){.length = 32});
    const struct balance held = watch_end();
    cr_assert(held.blocks > 0 && held.mapped_pages > 0 && held.threads > 0);
    tenon_context_free(context);
    tenon_model_free(model);
}
