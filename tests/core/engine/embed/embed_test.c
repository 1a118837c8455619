#include <math.h>
#include <pthread.h>
#include <string.h>

#include <jansson.h>

#include "host/host.h"
#include "host/models.h"
#include "host/references.h"
#include "support/allocations.h"
#include "support/messages.h"
#include "support/paths.h"
#include "support/random.h"

#define MOST_INPUTS 24
#define EMBEDDER_FOLDER "qwen3-embedding/hf"

static tenon_context *open_embedder(const char *name, tenon_context_options options)
{
    tenon_model *model = open_model(model_file(name));
    options.output = "hidden";
    options.kv_type = "f32";
    return open_sole_context(model, options);
}

static tenon_embed_input of_ids(const int32_t *ids, uint32_t count)
{
    return (tenon_embed_input){.size = sizeof(tenon_embed_input), .tokens = ids, .token_count = count};
}

static tenon_embed_input of_text(const char *text)
{
    return (tenon_embed_input){.size = sizeof(tenon_embed_input), .text = text, .text_len = strlen(text)};
}

static tenon_embeddings *embed(tenon_context *context, const tenon_embed_input *inputs, uint32_t count,
                               tenon_embed_options options)
{
    options.size = sizeof options;
    tenon_embeddings *embeddings = NULL;
    ASSERT_OK(tenon_embed(context, inputs, count, sizeof *inputs, &options, &embeddings, &error));
    return embeddings;
}

static void expect_close(const float *actual, const float *expected, size_t count, const char *label)
{
    float largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmaxf(largest, fabsf(expected[i]));
    for (size_t i = 0; i < count; i++)
        if (!(fabsf(actual[i] - expected[i]) <= 1e-4F * largest))
            cr_assert_fail("%s: element %zu is %g, not %g", label, i, actual[i], expected[i]);
}

static void expect_alike(const tenon_embedding *actual, const tenon_embedding *expected, const char *label)
{
    cr_assert(actual->rows == expected->rows && actual->dimensions == expected->dimensions, "%s", label);
    expect_close(actual->values, expected->values, (size_t)expected->rows * expected->dimensions, label);
}

Test(embed, pools_the_hidden_states_of_transformers_on_every_architecture)
{
    for (size_t i = 0; i < FAMILY_COUNT; i++) {
        const char *folder = model_file(families[i]);
        const struct reference reference = read_reference(folder);
        const float *pooled = (const float *)read_whole_file(format_text("%s/pooled.f32", folder), NULL);
        tenon_context *context =
            open_embedder(format_text("%s/model.gguf", families[i]), (tenon_context_options){.step_tokens = 37});
        const size_t width = tenon_context_row_width(context);
        const tenon_embed_input input = of_ids(reference.ids, reference.count);
        for (uint32_t pooling = TENON_POOLING_LAST; pooling <= TENON_POOLING_NONE; pooling++) {
            tenon_embeddings *embeddings =
                embed(context, &input, 1, (tenon_embed_options){.pooling = pooling, .flags = TENON_EMBED_UNNORMALIZED});
            const tenon_embedding *result = tenon_embeddings_get(embeddings, 0);
            cr_assert(result->dimensions == width && result->tokens == reference.count && result->pooling == pooling);
            cr_assert_eq(result->rows, pooling == TENON_POOLING_NONE ? reference.count : 1);
            if (pooling == TENON_POOLING_NONE) {
                expect_close(result->values, pooled + 2 * width, width, families[i]);
                expect_close(result->values + (result->rows - 1) * width, pooled, width, families[i]);
            } else {
                expect_close(result->values, pooled + (pooling - 1) * width, width, families[i]);
            }
            tenon_embeddings_free(embeddings);
        }
        tenon_context_free(context);
    }
}

Test(embed, an_embedding_model_needs_no_options_in_either_format)
{
    json_t *answers = json_load_file(model_file("qwen3-embedding/embeddings.json"), 0, NULL);
    const uint32_t count = (uint32_t)json_array_size(answers);
    cr_assert_gt(count, 0);
    tenon_embed_input inputs[MOST_INPUTS];
    for (uint32_t i = 0; i < count; i++)
        inputs[i] = of_text(json_string_value(json_object_get(json_array_get(answers, i), "text")));

    static const char *const files[] = {EMBEDDER_FOLDER, "qwen3-embedding/model.gguf"};
    for (size_t f = 0; f < TENON_COUNT(files); f++) {
        tenon_context *context = open_embedder(files[f], (tenon_context_options){.sequences = 3});
        tenon_embeddings *embeddings = NULL;
        ASSERT_OK(tenon_embed(context, inputs, count, sizeof *inputs, NULL, &embeddings, &error));
        tenon_context_free(context);
        for (uint32_t i = 0; i < count; i++) {
            const json_t *answer = json_array_get(answers, i);
            float expected[32];
            for (size_t d = 0; d < 32; d++)
                expected[d] = (float)json_number_value(json_array_get(json_object_get(answer, "embedding"), d));
            const tenon_embedding *result = tenon_embeddings_get(embeddings, i);
            cr_expect_eq(result->tokens, json_array_size(json_object_get(answer, "ids")));
            expect_close(result->values, expected, 32, files[f]);
        }
        cr_expect_null(tenon_embeddings_get(embeddings, count));
        tenon_embeddings_free(embeddings);
    }
    cr_expect_str_empty(heard_notices());
    json_decref(answers);
}

Test(embed, inputs_that_share_steps_equal_their_solo_runs)
{
    uint64_t seed = 1;
    static const char *const names[] = {"gptoss", "qwen35"};
    for (size_t n = 0; n < TENON_COUNT(names); n++) {
        const struct reference reference = read_reference(model_file(names[n]));
        const char *file = format_text("%s/model.gguf", names[n]);
        tenon_context *solo = open_embedder(file, (tenon_context_options){0});
        tenon_context *shared =
            open_embedder(file, (tenon_context_options){.sequences = 4, .step_tokens = 24, .step_outputs = 7});
        tenon_embed_input inputs[MOST_INPUTS];
        for (uint32_t i = 0; i < MOST_INPUTS; i++)
            inputs[i] = of_ids(reference.ids + i, i % 7 == 3 ? 24 + i / 7 * 12 : 1 + random_below(&seed, 10));
        for (uint32_t pooling = TENON_POOLING_LAST; pooling <= TENON_POOLING_NONE; pooling++) {
            const tenon_embed_options options = {.pooling = pooling, .dimensions = 20};
            tenon_embeddings *expected = embed(solo, inputs, MOST_INPUTS, options);
            tenon_embeddings *actual = embed(shared, inputs, MOST_INPUTS, options);
            for (uint32_t i = 0; i < MOST_INPUTS; i++)
                expect_alike(tenon_embeddings_get(actual, i), tenon_embeddings_get(expected, i), file);
            tenon_embeddings_free(expected);
            tenon_embeddings_free(actual);
        }
        tenon_context_free(solo);
        tenon_context_free(shared);
    }
}

Test(embed, fewer_dimensions_are_cut_before_normalising)
{
    tenon_context *context = open_embedder(EMBEDDER_FOLDER, (tenon_context_options){0});
    const tenon_embed_input input = of_text("the sea");
    tenon_embeddings *whole = embed(context, &input, 1, (tenon_embed_options){0});
    tenon_embeddings *two = embed(context, &input, 1, (tenon_embed_options){.dimensions = 2});
    const float *values = tenon_embeddings_get(whole, 0)->values;
    const float length = hypotf(values[0], values[1]);
    cr_expect_eq(tenon_embeddings_get(two, 0)->dimensions, 2);
    expect_close(tenon_embeddings_get(two, 0)->values, (float[]){values[0] / length, values[1] / length}, 2, "two");
    tenon_embeddings_free(whole);
    tenon_embeddings_free(two);
    tenon_context_free(context);
}

Test(embed, a_long_input_is_refused_or_cut_before_its_eos)
{
    tenon_context *context = open_embedder(EMBEDDER_FOLDER, (tenon_context_options){.length = 4});
    const tenon_embed_input inputs[] = {of_text("123"), of_text("123456789")};
    tenon_embeddings *embeddings = NULL;
    ASSERT_FAILS(tenon_embed(context, inputs, 2, sizeof *inputs, NULL, &embeddings, &error), TENON_ERR_LIMIT,
                 "input 2 of 2: it has 10 tokens, but the context holds 4");
    embeddings = embed(context, inputs, 2, (tenon_embed_options){.flags = TENON_EMBED_TRUNCATE});
    const tenon_embedding *fitting = tenon_embeddings_get(embeddings, 0);
    const tenon_embedding *cut = tenon_embeddings_get(embeddings, 1);
    cr_expect(fitting->tokens == 4 && fitting->cut_tokens == 0 && cut->tokens == 4 && cut->cut_tokens == 6);
    expect_alike(cut, fitting, "cut");
    tenon_embeddings_free(embeddings);
    tenon_context_free(context);
}

Test(embed, text_stays_text_unless_asked)
{
    tenon_context *context = open_embedder(EMBEDDER_FOLDER, (tenon_context_options){0});
    const tenon_embed_input input = of_text("<|im_end|>");
    tenon_embeddings *plain = embed(context, &input, 1, (tenon_embed_options){0});
    tenon_embeddings *control = embed(context, &input, 1, (tenon_embed_options){.flags = TENON_EMBED_CONTROL});
    cr_expect(tenon_embeddings_get(plain, 0)->tokens > 5 && tenon_embeddings_get(control, 0)->tokens == 2);
    tenon_embeddings_free(plain);
    tenon_embeddings_free(control);
    tenon_context_free(context);
}

static int32_t cancel_at_the_third_step(void *steps, uint64_t done, uint64_t total)
{
    const int step = ++*(int *)steps;
    cr_expect(done == 4 * (uint64_t)step && total == 20);
    return step == 3;
}

Test(embed, misuse_and_a_cancel_leave_the_context_usable)
{
    tenon_context *context = open_embedder("qwen3/model.gguf", (tenon_context_options){.step_tokens = 4});
    const tenon_embed_input good = of_ids((int32_t[20]){1, 2, 3}, 20);
    const tenon_embed_options mean = {.size = sizeof mean, .pooling = TENON_POOLING_MEAN};
    tenon_embeddings *before = embed(context, &good, 1, mean);
    const struct {
        tenon_embed_input input;
        tenon_embed_options options;
        tenon_status code;
        const char *words;
    } cases[] = {
        {good, {.size = sizeof mean}, TENON_ERR_INVALID, "does not say how to pool"},
        {good, {.size = sizeof mean, .pooling = 5}, TENON_ERR_INVALID, "no pooling 5"},
        {good, {.size = sizeof mean, .flags = 9}, TENON_ERR_INVALID, "flags 0x8"},
        {good, {.size = sizeof mean, .dimensions = 97}, TENON_ERR_INVALID, "97 dimensions"},
        {good, {0}, TENON_ERR_INVALID, "tenon_embed_options"},
        {of_text(""), mean, TENON_ERR_INVALID, "empty"},
        {of_ids(NULL, 1), mean, TENON_ERR_INVALID, "either text or tokens"},
        {{sizeof good, 1, good.tokens, "a", 1}, mean, TENON_ERR_INVALID, "either text or tokens"},
        {of_ids((int32_t[]){307}, 1), mean, TENON_ERR_INVALID, "307"},
        {{.size = 2 * sizeof good}, mean, TENON_ERR_INVALID, "stride"},
        {good,
         {sizeof mean, TENON_POOLING_MEAN, 0, 0, cancel_at_the_third_step, &(int){0}},
         TENON_ERR_CANCELLED,
         "cancel"},
    };
    tenon_embeddings *after = before;
    for (size_t i = 0; i < TENON_COUNT(cases); i++) {
        ASSERT_FAILS(tenon_embed(context, &cases[i].input, 1, sizeof good, &cases[i].options, &after, &error),
                     cases[i].code, cases[i].words);
        cr_expect_null(after);
    }
    ASSERT_FAILS(tenon_embed(context, NULL, 1, sizeof good, &mean, &after, &error), TENON_ERR_INVALID, "NULL");
    tenon_embeddings_free(embed(context, NULL, 0, mean));
    after = embed(context, &good, 1, mean);
    expect_alike(tenon_embeddings_get(after, 0), tenon_embeddings_get(before, 0), "afterwards");
    tenon_embeddings_free(before);
    tenon_embeddings_free(after);
    tenon_context_free(context);
}

Test(embed, needs_a_context_for_hidden_states)
{
    tenon_model *model = open_model(model_file(EMBEDDER_FOLDER));
    tenon_context *context = open_context(model, (tenon_context_options){0});
    const tenon_embed_input input = of_text("a");
    ASSERT_FAILS(tenon_embed(context, &input, 1, sizeof input, NULL, &(tenon_embeddings *){NULL}, &error),
                 TENON_ERR_INVALID, "hidden states");
    tenon_context_free(context);
    tenon_model_free(model);
}

Test(embed, every_failed_allocation_is_reported)
{
    tenon_context *context = open_embedder(EMBEDDER_FOLDER, (tenon_context_options){.length = 8});
    const tenon_embed_input inputs[] = {of_text("the river and the sea, and so on"), of_ids((int32_t[]){5}, 1)};
    const tenon_embed_options options = {.size = sizeof options, .flags = TENON_EMBED_TRUNCATE};
    tenon_embeddings_free(embed(context, inputs, 2, options));
    bool failed = true;
    for (long successes = 0; failed; successes++) {
        tenon_embeddings *embeddings = NULL;
        fail_allocation(successes);
        const tenon_status status = tenon_embed(context, inputs, 2, sizeof *inputs, &options, &embeddings, NULL);
        failed = allocation_failed();
        cr_assert_eq(status, failed ? TENON_ERR_NO_MEMORY : TENON_OK, "allocation %ld", successes);
        tenon_embeddings_free(embeddings);
    }
    tenon_context_free(context);
}

struct caller {
    pthread_t thread;
    tenon_context *context;
    tenon_embed_input inputs[MOST_INPUTS];
    tenon_embeddings *embeddings;
};

static void *call_embed(void *argument)
{
    struct caller *caller = argument;
    tenon_embed(caller->context, caller->inputs, MOST_INPUTS, sizeof *caller->inputs, NULL, &caller->embeddings, NULL);
    return NULL;
}

Test(embed, threads_may_share_a_context)
{
    tenon_context *context = open_embedder(EMBEDDER_FOLDER, (tenon_context_options){.sequences = 2, .step_tokens = 8});
    struct caller callers[3] = {0};
    for (int c = 0; c < 3; c++) {
        callers[c].context = context;
        for (int i = 0; i < MOST_INPUTS; i++)
            callers[c].inputs[i] = of_text(format_text("%0*d", 1 + i, c));
        cr_assert_eq(pthread_create(&callers[c].thread, NULL, call_embed, &callers[c]), 0);
    }
    for (int c = 0; c < 3; c++) {
        pthread_join(callers[c].thread, NULL);
        cr_assert_not_null(callers[c].embeddings);
        tenon_embeddings *expected = embed(context, callers[c].inputs, MOST_INPUTS, (tenon_embed_options){0});
        for (uint32_t i = 0; i < MOST_INPUTS; i++)
            expect_alike(tenon_embeddings_get(callers[c].embeddings, i), tenon_embeddings_get(expected, i), "threads");
        tenon_embeddings_free(expected);
        tenon_embeddings_free(callers[c].embeddings);
    }
    tenon_context_free(context);
}
