/* Damaged models and failed allocations end in an error, from the first call to the last. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "host/host.h"
#include "model/source.h"
#include "support/allocations.h"
#include "support/paths.h"
#include "support/random.h"
#include "support/scratch.h"

#define REQUEST "{\"messages\": [{\"role\": \"user\", \"content\": \"hi\"}], \"max_tokens\": 2, \"seed\": 1}"

static tenon_status answer(tenon_runtime *runtime, const char *path, tenon_error **error)
{
    const tenon_model_options model_options = {.size = sizeof model_options, .threads = 1};
    const tenon_context_options context_options = {.size = sizeof context_options, .length = 400, .step_tokens = 64};
    tenon_model *model = NULL;
    tenon_context *context = NULL;
    tenon_reply *reply = NULL;
    const tenon_event *event = NULL;
    tenon_status status = tenon_model_open(runtime, path, &model_options, &model, error);
    if (status == TENON_OK)
        status = tenon_context_create(model, &context_options, &context, error);
    if (status == TENON_OK)
        status = tenon_reply_start(context, REQUEST, strlen(REQUEST), &reply, error);
    while (status == TENON_OK && (!event || event->kind != TENON_EVENT_DONE))
        status = tenon_reply_next(reply, &event, error);
    tenon_reply_free(reply);
    tenon_context_free(context);
    tenon_model_free(model);
    return status;
}

struct copy {
    char *bytes;
    size_t length;
};

static struct copy read_model(const char *name)
{
    struct copy copy;
    copy.bytes = read_whole_file(model_file(name), &copy.length);
    return copy;
}

static char *find(struct copy copy, const char *text)
{
    char *found = memmem(copy.bytes, copy.length, text, strlen(text));
    cr_assert_not_null(found, "%s", text);
    return found;
}

static const char *save(struct copy copy)
{
    return write_scratch_file("damaged.gguf", copy.bytes, copy.length);
}

static void refuses(struct copy copy, tenon_status code, const char *words)
{
    tenon_runtime *runtime = open_runtime(NULL);
    ASSERT_FAILS(answer(runtime, save(copy), &error), code, words);
    tenon_runtime_free(runtime);
}

/* A key's value follows its name and the four bytes of its type. */
static struct copy with_key(const char *model, const char *key, uint32_t value)
{
    const struct copy copy = read_model(model);
    memcpy(find(copy, key) + strlen(key) + sizeof(uint32_t), &value, sizeof value);
    return copy;
}

static struct copy without(const char *model, const char *name)
{
    const struct copy copy = read_model(model);
    *find(copy, name) = 'X';
    return copy;
}

Test(damage, metadata_that_disagrees_with_the_tensors)
{
    const char *llama = "llama/model.gguf";
    refuses(with_key(llama, "llama.block_count", 1), TENON_ERR_UNSUPPORTED, "blk.1.");
    refuses(with_key(llama, "llama.block_count", 4096), TENON_ERR_DAMAGED, "attn_norm.weight is missing");
    refuses(with_key(llama, "llama.block_count", 4097), TENON_ERR_LIMIT, "llama.block_count is 4097");
    refuses(with_key(llama, "llama.attention.head_count", 0), TENON_ERR_DAMAGED, "head_count is 0");
    refuses(with_key(llama, "llama.feed_forward_length", 8), TENON_ERR_DAMAGED, "blk.0.ffn_gate.weight has the shape");
    refuses(with_key("qwen3/model.gguf", "qwen3.rope.freq_base", 0), TENON_ERR_DAMAGED, "not finite");
    refuses(with_key("qwen3moe/model-ollama.gguf", "expert_used_count", 99), TENON_ERR_DAMAGED, "exceeds");
    refuses(with_key("gemma4-e/model.gguf", "shared_kv_layers", 99), TENON_ERR_DAMAGED, "shares a cache");
}

Test(damage, missing_parts_are_named)
{
    refuses(without("qwen3/model.gguf", "blk.1.attn_k_norm"), TENON_ERR_DAMAGED, "blk.1.attn_k_norm.weight is missing");
    refuses(without("gptoss/model.gguf", "blk.0.attn_v.bias"), TENON_ERR_DAMAGED, "blk.0.attn_v.bias is missing");
    refuses(without("qwen3/model.gguf", "qwen3.embedding_length"), TENON_ERR_DAMAGED,
            "qwen3.embedding_length is missing");
    refuses(without("qwen3/model.gguf", "general.architecture"), TENON_ERR_DAMAGED, "general.architecture");
}

static struct copy with_first_weight(const char *tensor, float number)
{
    const struct copy copy = read_model("llama/model.gguf");
    tenon_source *source = NULL;
    tenon_fault fault;
    cr_assert_eq(source_open(NULL, model_file("llama/model.gguf"), &source, &fault), TENON_OK);
    char *weights = memmem(copy.bytes, copy.length, source->api->find_tensor(source, tensor)->data, 64);
    memcpy(weights, &number, sizeof number);
    source_close(source);
    return copy;
}

Test(damage, a_weight_that_is_not_finite_is_named)
{
    refuses(with_first_weight("blk.0.attn_v.weight", INFINITY), TENON_ERR_DAMAGED, "blk.0.attn_v.weight in");
    refuses(with_first_weight("blk.1.ffn_norm.weight", NAN), TENON_ERR_DAMAGED, "blk.1.ffn_norm.weight in");
}

Test(damage, logits_that_overflow_are_an_error)
{
    refuses(with_first_weight("blk.0.ffn_norm.weight", FLT_MAX), TENON_ERR_DAMAGED, "gave logits that are NaN");
}

struct mutator {
    tenon_runtime *runtime;
    uint64_t seed;
    int refused;
    int ran;
};

/* Tries a few other numbers at `value`, which lies in the copy, and puts the sound one back. */
static void mutate_value(struct mutator *mutator, struct copy copy, char *value)
{
    static const uint32_t values[] = {0, 1, 2, 3, 64, 4096, 1 << 24, 0x7F800000, 0x7FFFFFFF, UINT32_MAX};
    uint32_t sound = 0;
    memcpy(&sound, value, sizeof sound);
    for (int attempt = 0; attempt < 3; attempt++) {
        memcpy(value, &values[random_below(&mutator->seed, TENON_COUNT(values))], sizeof sound);
        if (answer(mutator->runtime, save(copy), NULL) == TENON_OK)
            mutator->ran++;
        else
            mutator->refused++;
    }
    memcpy(value, &sound, sizeof sound);
}

static char *find_after(struct copy copy, const char *place, const char *text)
{
    return memmem(place + 1, (size_t)(copy.bytes + copy.length - (place + 1)), text, strlen(text));
}

static void mutate_keys(struct mutator *mutator, const char *model, const char *prefix)
{
    const struct copy copy = read_model(model);
    for (char *key = find_after(copy, copy.bytes, prefix); key; key = find_after(copy, key, prefix)) {
        const size_t key_length = (unsigned char)*(key - sizeof(uint64_t));
        mutate_value(mutator, copy, key + key_length + sizeof(uint32_t));
    }
}

/* The loader's own tests cover the container, so these aim at the settings and shapes that reach the plugins. */
Test(damage, mutated_settings_never_crash)
{
    struct mutator mutator = {.runtime = open_runtime(NULL), .seed = 1};
    mutate_keys(&mutator, "llama-yarn/model.gguf", "llama.");
    mutate_keys(&mutator, "qwen3moe/model-ollama.gguf", "qwen3moe.");
    mutate_keys(&mutator, "qwen35moe/model-ollama.gguf", "qwen35moe.");
    mutate_keys(&mutator, "gemma4-e/model.gguf", "gemma4.");
    mutate_keys(&mutator, "gemma4-moe/model.gguf", "gemma4.");
    mutate_keys(&mutator, "gptoss/model-ollama-mxfp4.gguf", "gptoss.");
    cr_assert(mutator.refused > 100 && mutator.ran > 20, "%d refused, %d ran", mutator.refused, mutator.ran);
    tenon_runtime_free(mutator.runtime);
}

/* Every allocation at first, and then ever fewer: under a sanitizer each arena item is an allocation of its own. */
Test(damage, a_failed_allocation_is_a_clean_error)
{
    tenon_runtime *runtime = open_runtime(NULL);
    const char *path = model_file("qwen35moe/model.gguf");
    long successes = 0;
    for (bool failed = true; failed; successes += 1 + successes / 200) {
        tenon_error *error = NULL;
        fail_allocation(successes);
        const tenon_status status = answer(runtime, path, &error);
        failed = allocation_failed();
        cr_assert(status == TENON_OK || (failed && status == TENON_ERR_NO_MEMORY), "allocation %ld: %s", successes,
                  tenon_error_cause(error));
        tenon_error_free(error);
    }
    cr_assert_gt(successes, 30);
    tenon_runtime_free(runtime);
}
