/* A plugin that brings a tensor type and a tokenizer, to a core that knows neither. */
#include <string.h>

#include "host/host.h"
#include "sdk/shape.h"
#include "support/gguf_writer.h"
#include "support/paths.h"

#define LETTERS 26
#define SIGNS_TYPE_ID 1000

/* Row i of the table is the 16 signs of the number i. */
static const char *write_bigram_model(const char *architecture)
{
    const char *tokens[LETTERS];
    uint16_t rows[LETTERS];
    for (uint16_t i = 0; i < LETTERS; i++) {
        tokens[i] = format_text("%c", 'a' + i);
        rows[i] = i;
    }
    struct gguf_writer writer = {0};
    gguf_add_string(&writer, "general.architecture", architecture);
    gguf_add_string(&writer, "tokenizer.ggml.model", "backwards");
    gguf_add_array(&writer, "tokenizer.ggml.tokens", GGUF_STRING, tokens, LETTERS);
    gguf_add_tensor(&writer, "token_embd.weight", SIGNS_TYPE_ID, TENON_SHAPE(LETTERS, 16), rows, sizeof rows);
    return gguf_save(&writer, "bigram.gguf");
}

Test(extensions, a_plugin_brings_a_tensor_type)
{
    tenon_runtime *runtime = open_runtime(build_file("tests/host/plugins"));
    tenon_model *model = NULL;
    ASSERT_OK(tenon_model_open(runtime, write_bigram_model("bigram"), NULL, &model, &error));
    tenon_context *context = open_context(model, (tenon_context_options){0});

    const int32_t token = 21;
    float logits[LETTERS];
    const tenon_run run = {.size = sizeof run, .tokens = &token, .token_count = 1, .logit_rows = 1, .logits = logits};
    ASSERT_OK(tenon_evaluate(context, &run, 1, sizeof run, &error));
    for (int32_t i = 0; i < LETTERS; i++)
        cr_assert_eq(logits[i], (float)(16 - 2 * __builtin_popcount((unsigned)(i ^ token))));

    tenon_context_free(context);
    tenon_model_free(model);
    tenon_runtime_free(runtime);
}

Test(extensions, a_plugin_brings_a_tokenizer)
{
    tenon_runtime *runtime = open_runtime(build_file("tests/host/plugins"));
    tenon_vocab *vocab = NULL;
    ASSERT_OK(tenon_vocab_open(runtime, write_bigram_model("bigram"), &vocab, &error));
    int32_t ids[3];
    uint64_t count = 0;
    ASSERT_OK(tenon_tokenize(vocab, "abz", 3, 0, ids, 3, &count, &error));
    cr_assert_arr_eq(ids, ((int32_t[]){25, 1, 0}), sizeof ids);

    tenon_text *text = NULL;
    ASSERT_OK(tenon_detokenize(vocab, ids, count, 0, &text, &error));
    cr_assert_str_eq(tenon_text_data(text), "zba");
    ASSERT_FAILS(tenon_tokenize(vocab, "a!", 2, 0, ids, 3, &count, &error), TENON_ERR_INVALID, "other than letters");
    tenon_text_free(text);
    tenon_vocab_free(vocab);
    tenon_runtime_free(runtime);
}

Test(extensions, without_the_plugin_both_are_refused_by_name)
{
    tenon_runtime *runtime = open_runtime(NULL);
    const char *path = write_bigram_model("bigram");
    tenon_model *model = NULL;
    tenon_vocab *vocab = NULL;
    ASSERT_FAILS(tenon_model_open(runtime, path, NULL, &model, &error), TENON_ERR_NOT_FOUND, "bigram");
    ASSERT_FAILS(tenon_vocab_open(runtime, path, &vocab, &error), TENON_ERR_UNSUPPORTED, "backwards");
    tenon_runtime_free(runtime);
}
