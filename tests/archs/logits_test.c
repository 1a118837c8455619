/* Every dialect of every architecture, against transformers' float32 logits. */
#include <glob.h>
#include <string.h>

#include "host/host.h"
#include "host/references.h"
#include "support/messages.h"
#include "support/paths.h"

/* Of max |difference| / max |logit|. */
#define F32_BOUND 1e-4
#define F16_CACHE_BOUND 5e-3
#define QUANTISED_BOUND 6e-2

static void check_batches(const char *path, const struct reference *reference, const char *kv_type, double bound)
{
    tenon_model *model = open_model(path);
    cr_assert_eq(tenon_model_logit_count(model), reference->width);
    const uint32_t batches[] = {1, 7, reference->count};
    for (size_t i = 0; i < TENON_COUNT(batches); i++) {
        tenon_context *context = open_context(model, (tenon_context_options){.length = reference->count,
                                                                             .step_tokens = batches[i],
                                                                             .step_outputs = batches[i],
                                                                             .kv_type = kv_type});
        const double error = feed_reference(context, 0, reference, 0, reference->count, batches[i]);
        cr_log_info("%s, %s cache, batch %u: %.2g", path, kv_type, batches[i], error);
        cr_expect_leq(error, bound, "%s, %s cache, batch %u: the error is %g", path, kv_type, batches[i], error);
        tenon_context_free(context);
    }
    const tenon_vocab *vocab = NULL;
    ASSERT_OK(tenon_model_vocab(model, &vocab, &error));
    cr_expect_eq(tenon_vocab_size(vocab), reference->width, "%s", path);
    tenon_model_free(model);
}

static bool holds_quantised_weights(const char *path)
{
    tenon_runtime *runtime = open_runtime(NULL);
    tenon_text *report = NULL;
    ASSERT_OK(tenon_inspect(runtime, path, &report, &error));
    const bool quantised =
        strstr(tenon_text_data(report), "\"type\": \"MXFP4") || strstr(tenon_text_data(report), "\"type\": \"U8");
    tenon_text_free(report);
    tenon_runtime_free(runtime);
    return quantised;
}

/* `dialects` is how many files and folders the model comes in, each shard counted. */
static void check_folder(const char *folder, size_t dialects)
{
    const struct reference reference = read_reference(folder);
    glob_t found;
    cr_assert_eq(glob(format_text("%s/{hf*,model*.gguf}", folder), GLOB_BRACE, NULL, &found), 0);
    cr_expect_eq(found.gl_pathc, dialects);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        const bool quantised = holds_quantised_weights(path);
        check_batches(path, &reference, "f32", quantised ? QUANTISED_BOUND : F32_BOUND);
        check_batches(path, &reference, "f16", quantised ? QUANTISED_BOUND : F16_CACHE_BOUND);
    }
    globfree(&found);
    const char *notices = heard_notices();
    cr_expect_null(strstr(notices, "ignoring"), "%s", notices);
}

#define OWN_MODEL(name, folder, dialects)                                                                              \
    Test(logits, name)                                                                                                 \
    {                                                                                                                  \
        check_folder(model_file(folder), dialects);                                                                    \
    }

OWN_MODEL(llama, "llama", 2)
OWN_MODEL(llama3, "llama3", 3)
OWN_MODEL(llama_linear, "llama-linear", 2)
OWN_MODEL(llama_yarn, "llama-yarn", 2)
OWN_MODEL(mistral, "mistral", 2)
OWN_MODEL(mixtral, "mixtral", 2)
OWN_MODEL(qwen3, "qwen3", 2)
OWN_MODEL(qwen3_yarn, "qwen3-yarn", 2)
OWN_MODEL(qwen3moe, "qwen3moe", 5)
OWN_MODEL(qwen3moe_unnormalized, "qwen3moe-unnormalized", 1)
OWN_MODEL(qwen35, "qwen35", 3)
OWN_MODEL(qwen35moe, "qwen35moe", 4)
OWN_MODEL(gemma4, "gemma4", 4)
OWN_MODEL(gemma4_e, "gemma4-e", 3)
OWN_MODEL(gemma4_moe, "gemma4-moe", 3)
OWN_MODEL(gptoss, "gptoss", 6)

#define EXTRA_MODEL(name, folder, dialects)                                                                            \
    Test(extra_logits, name)                                                                                           \
    {                                                                                                                  \
        check_folder(extra_fixture("models/" folder), dialects);                                                       \
    }

EXTRA_MODEL(llama, "llama", 2)
EXTRA_MODEL(llama3, "llama3", 2)
EXTRA_MODEL(qwen3, "qwen3", 2)
EXTRA_MODEL(qwen3moe, "qwen3moe", 2)
EXTRA_MODEL(qwen35, "qwen35", 4)
EXTRA_MODEL(qwen35moe, "qwen35moe", 3)
EXTRA_MODEL(gemma4, "gemma4", 3)
EXTRA_MODEL(gemma4_e, "gemma4-e", 3)
EXTRA_MODEL(gemma4_moe, "gemma4-moe", 3)
EXTRA_MODEL(gptoss, "gptoss", 5)
EXTRA_MODEL(gptoss_f32, "gptoss-f32", 1)
