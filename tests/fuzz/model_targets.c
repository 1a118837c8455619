/* The targets whose inputs are models, plugins and saved sequences. */
#include <jansson.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "engine/saved/format.h"
#include "fuzz/harness.h"
#include "plugin/manifest.h"
#include "sdk/checksum.h"

/* Enough for the weights of any test model. */
#define WEIGHT_BYTES 400000

/* Loading costs many times more than planning, so only one model in this many is loaded, and only a small one. */
#define LOADED_ONE_IN 8
#define MOST_LOADED_BYTES (8 << 20)

#define SEQUENCE_TOKENS 128

static const tenon_model_options one_thread = {.size = sizeof one_thread, .threads = 1, .device = "cpu"};

static bool is_chosen_to_load(struct input input)
{
    return tenon_checksum(input.data, input.length, 0) % LOADED_ONE_IN == 0;
}

static json_t *parse_report(tenon_text *text)
{
    json_t *report = json_loadb(tenon_text_data(text), tenon_text_length(text), JSON_ALLOW_NUL, NULL);
    require(report != NULL, "a report is JSON");
    tenon_text_free(text);
    return report;
}

static void take_a_step(tenon_context *context)
{
    const int32_t tokens[] = {0, 1, 2};
    float *logits = malloc(tenon_context_row_width(context) * sizeof *logits);
    const tenon_run run = {.size = sizeof run, .tokens = tokens, .token_count = 3, .logit_rows = 1, .logits = logits};
    tenon_error *error = NULL;
    succeeded(tenon_evaluate(context, &run, 1, sizeof run, &error), &error);
    free(logits);
}

static void use_vocabulary(tenon_model *model)
{
    static const char text[] = "Hello, <s> w\xC3\xB6rld\xFF 123<|im_end|>\n";
    const tenon_vocab *vocab = NULL;
    tenon_error *error = NULL;
    int32_t ids[4 * sizeof text];
    uint64_t count = 0;
    if (succeeded(tenon_model_vocab(model, &vocab, &error), &error))
        succeeded(tenon_tokenize(vocab, text, sizeof text - 1, TENON_TEXT_CONTROL | TENON_TEXT_ADD_BOS, ids,
                                 TENON_COUNT(ids), &count, &error),
                  &error);
}

static bool plan_model(tenon_model *model, bool may_load)
{
    const tenon_context_options options = {.size = sizeof options, .length = 32, .step_tokens = 4};
    tenon_error *error = NULL;
    tenon_text *text = NULL;
    if (!succeeded(tenon_model_plan(model, &options, &text, &error), &error))
        return false;
    json_t *plan = parse_report(text);
    const double total =
        json_number_value(json_object_get(json_array_get(json_object_get(plan, "devices"), 0), "total"));
    json_decref(plan);

    tenon_context *context = NULL;
    if (may_load && total <= MOST_LOADED_BYTES &&
        succeeded(tenon_context_create(model, &options, &context, &error), &error))
        take_a_step(context);
    tenon_context_free(context);
    return true;
}

static bool is_converted(const char *path, tenon_convert_options options)
{
    char output[PATH_MAX];
    snprintf(output, sizeof output, "%s/converted", scratch_folder());
    options.size = sizeof options;
    options.threads = 1;
    tenon_error *error = NULL;
    tenon_text *text = NULL;
    if (!succeeded(tenon_convert(shared_runtime(), path, output, "Q4_0", &options, &text, &error), &error))
        return false;
    json_decref(parse_report(text));
    tenon_model *model = NULL;
    require(tenon_model_open(shared_runtime(), output, &one_thread, &model, NULL) == TENON_OK, "what is written opens");
    tenon_model_free(model);
    return true;
}

static void examine_files(const char *path)
{
    tenon_error *error = NULL;
    tenon_text *text = NULL;
    if (succeeded(tenon_inspect(shared_runtime(), path, &text, &error), &error))
        json_decref(parse_report(text));
    if (succeeded(tenon_check(shared_runtime(), path, NULL, &text, &error), &error))
        json_decref(parse_report(text));
    const tenon_convert_options dry = {.size = sizeof dry, .flags = TENON_CONVERT_DRY_RUN};
    succeeded(tenon_quantize(shared_runtime(), path, "", "Q4_K_M", &dry, NULL, &error), &error);
    is_converted(path, (tenon_convert_options){0});
}

static bool try_model(const char *path, struct input input)
{
    const bool is_chosen = is_chosen_to_load(input);
    tenon_error *error = NULL;
    if (is_chosen)
        examine_files(path);

    tenon_model *model = NULL;
    if (!succeeded(tenon_model_open(shared_runtime(), path, &one_thread, &model, &error), &error))
        return false;
    use_vocabulary(model);
    const bool is_planned = plan_model(model, is_chosen);
    tenon_model_free(model);
    return is_planned;
}

/* A whole header ends with the high byte of an offset. Any other input stands for a file that was cut short. */
bool fuzz_gguf(struct input input)
{
    pad_files(input.length > 0 && input.data[input.length - 1] == '\0' ? WEIGHT_BYTES : 0);
    return try_model(put_file("model-00001-of-00002.gguf", input), input);
}

static void put_safetensors(const char *name, struct input header)
{
    const uint64_t length = header.length;
    char *bytes = malloc(sizeof length + length);
    require(bytes != NULL, "there is memory for a header");
    memcpy(bytes, &length, sizeof length);
    if (length > 0)
        memcpy(bytes + sizeof length, header.data, length);
    put_file(name, (struct input){bytes, sizeof length + length});
    free(bytes);
}

/* config.json, a safetensors header, and perhaps an index. If the input does not start like JSON, it is a whole
 * safetensors file. */
bool fuzz_safetensors(struct input input)
{
    struct input rest = input;
    const bool is_raw = input.length > 0 && input.data[0] != '{';
    put_file("config.json", is_raw ? (struct input){"{}", 2} : take_part(&rest));
    const struct input header = take_part(&rest);
    const struct input index = is_raw ? (struct input){0} : rest;
    put_file("model.safetensors.index.json", index);
    put_file(index.data ? "model.safetensors" : "shard.safetensors", (struct input){0});
    if (is_raw)
        put_file("model.safetensors", input);
    else
        put_safetensors(index.data ? "shard.safetensors" : "model.safetensors", header);
    pad_files(is_raw ? 0 : WEIGHT_BYTES);
    return try_model(scratch_folder(), input);
}

/* A GGUF adapter's header, or adapter_config.json and a safetensors header. The last byte chooses the model. */
bool fuzz_adapter(struct input input)
{
    static const char *const models[] = {MODELS "/llama/model.gguf", MODELS "/qwen35moe/model.gguf",
                                         MODELS "/qwen3moe/hf"};
    if (input.length == 0)
        return false;
    struct input rest = {input.data, input.length - 1};
    const char *base = models[(unsigned char)input.data[rest.length] % TENON_COUNT(models)];
    tenon_adapter adapter = {scratch_folder(), 1};
    if (input.data[0] == '{') {
        put_file("adapter_config.json", take_part(&rest));
        put_safetensors("adapter_model.safetensors", take_part(&rest));
    } else {
        adapter.path = put_file("adapter", rest);
    }
    pad_files(WEIGHT_BYTES);

    const bool is_chosen = is_chosen_to_load(input);
    tenon_model_options options = one_thread;
    options.adapters = &adapter;
    options.adapter_count = 1;
    tenon_model *model = NULL;
    tenon_error *error = NULL;
    const bool is_open = succeeded(tenon_model_open(shared_runtime(), base, &options, &model, &error), &error);
    if (is_open && plan_model(model, is_chosen) && is_chosen)
        is_converted(base, (tenon_convert_options){.adapters = &adapter, .adapter_count = 1});
    tenon_model_free(model);
    return is_open;
}

bool fuzz_importance(struct input input)
{
    const bool is_chosen = is_chosen_to_load(input);
    const tenon_convert_options options = {.size = sizeof options,
                                           .flags = is_chosen ? 0 : TENON_CONVERT_DRY_RUN,
                                           .threads = 1,
                                           .importance = put_file("importance", input)};
    char output[PATH_MAX];
    snprintf(output, sizeof output, "%s/quantised", scratch_folder());
    tenon_error *error = NULL;
    return succeeded(
        tenon_quantize(shared_runtime(), MODELS "/gptoss/model.gguf", output, "Q4_1", &options, NULL, &error), &error);
}

/* As a manifest's text, and as a plugin's file. */
bool fuzz_manifest(struct input input)
{
    tenon_arena arena = {0};
    tenon_fault fault = {0};
    struct manifest manifest;
    bool is_accepted = passed(manifest_parse(&arena, input.data, input.length, &manifest, &fault), &fault);
    if (!is_accepted)
        is_accepted = passed(manifest_read(&arena, put_file("plugin.so", input), &manifest, &fault), &fault);
    require(!is_accepted || manifest_serves(&manifest, manifest.serves[0], strlen(manifest.serves[0])),
            "a plugin that is accepted serves something");
    tenon_arena_free(&arena);
    return is_accepted;
}

static tenon_context *open_context(const char *path)
{
    const tenon_context_options options = {.size = sizeof options, .length = SEQUENCE_TOKENS, .step_tokens = 4};
    tenon_model *model = NULL;
    tenon_context *context = NULL;
    require(tenon_model_open(shared_runtime(), path, &one_thread, &model, NULL) == TENON_OK &&
                tenon_context_create(model, &options, &context, NULL) == TENON_OK,
            "a test model loads");
    tenon_model_free(model);
    return context;
}

static bool try_sequence(tenon_context *context, const char *saved, size_t length)
{
    tenon_error *error = NULL;
    if (!succeeded(tenon_sequence_restore(context, 0, saved, length, &error), &error))
        return false;
    const uint32_t restored = tenon_sequence_length(context, 0);
    uint64_t bytes = 0;
    require(restored <= SEQUENCE_TOKENS, "a restored sequence fits its context");
    require(tenon_sequence_save(context, 0, NULL, 0, &bytes, NULL) == TENON_ERR_TOO_SMALL, "it can be saved again");
    uint32_t kept = 0;
    const uint32_t wanted = (uint32_t)(tenon_checksum(saved, length, 0) % (restored + 1));
    require(tenon_sequence_truncate(context, 0, wanted, &kept, NULL) == TENON_OK && kept <= wanted,
            "it can be shortened");
    take_a_step(context);
    return true;
}

/* The size and the checksum are mended, or no change would get past them. */
bool fuzz_sequence(struct input input)
{
    static tenon_context *contexts[2];
    if (!contexts[0]) {
        contexts[0] = open_context(MODELS "/qwen35/model.gguf");
        contexts[1] = open_context(MODELS "/gptoss/model.gguf");
    }
    const uint64_t length = input.length;
    char *saved = malloc(length > 0 ? length : 1);
    require(saved != NULL, "there is memory for a sequence");
    memcpy(saved, input.data, length);
    if (length >= sizeof(struct saved_header) + sizeof(uint64_t)) {
        memcpy(saved + offsetof(struct saved_header, bytes), &length, sizeof length);
        const uint64_t checksum = tenon_checksum(saved, length - sizeof checksum, 0);
        memcpy(saved + length - sizeof checksum, &checksum, sizeof checksum);
    }
    const bool is_accepted = try_sequence(contexts[0], saved, length) || try_sequence(contexts[1], saved, length);
    free(saved);
    return is_accepted;
}
