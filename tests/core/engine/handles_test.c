/* What a host can get wrong about handles: NULLs, sizes, the order of frees, and using one that is busy. */
#include "host/replies.h"
#include "support/paths.h"

#define REQUEST "{\"prompt\": [5, 6, 7], \"max_tokens\": 4, \"logprobs\": true, \"ignore_eos\": true}"

/* The error names the function. */
#define REFUSES_NULL(function, ...) ASSERT_FAILS(function(__VA_ARGS__, &error), TENON_ERR_INVALID, #function)

static const char *path;
static tenon_runtime *runtime;
static tenon_model *model;
static tenon_context *context;

static void open_all(void)
{
    path = model_file("qwen35/model.gguf");
    runtime = open_runtime(NULL);
    const tenon_model_options options = {.size = sizeof options, .device = "cpu", .threads = 1};
    ASSERT_OK(tenon_model_open(runtime, path, &options, &model, &error));
    context = open_context(model, (tenon_context_options){.length = 32, .sequences = 2});
}

static void check_and_close_all(void)
{
    cr_assert_eq(ask(context, REQUEST).score_count, 4);
    tenon_context_free(context);
    tenon_model_free(model);
    tenon_runtime_free(runtime);
}

TestSuite(handles, .init = open_all);

Test(handles, every_function_refuses_a_null_handle_and_clears_its_result)
{
    tenon_text *text = (tenon_text *)path;
    REFUSES_NULL(tenon_runtime_plugins, NULL, &text);
    cr_assert_null(text);
    REFUSES_NULL(tenon_runtime_devices, NULL, &text);
    REFUSES_NULL(tenon_model_plan, NULL, NULL, &text);
    REFUSES_NULL(tenon_context_plan, NULL, &text);
    REFUSES_NULL(tenon_detokenize, NULL, NULL, 0, 0, &text);

    tenon_model *no_model = model;
    tenon_context *no_context = context;
    REFUSES_NULL(tenon_model_open, NULL, path, NULL, &no_model);
    REFUSES_NULL(tenon_context_create, NULL, NULL, &no_context);
    cr_assert(!no_model && !no_context);

    tenon_vocab *vocab = NULL;
    tenon_reply *reply = NULL;
    tenon_embeddings *embeddings = NULL;
    uint64_t bytes = 0;
    REFUSES_NULL(tenon_vocab_open, NULL, path, &vocab);
    REFUSES_NULL(tenon_model_vocab, NULL, &(const tenon_vocab *){NULL});
    REFUSES_NULL(tenon_reply_start, NULL, "{}", 2, &reply);
    REFUSES_NULL(tenon_ask, NULL, "a", 1, NULL, 0, &reply);
    REFUSES_NULL(tenon_embed, NULL, NULL, 0, 0, NULL, &embeddings);
    REFUSES_NULL(tenon_evaluate, NULL, NULL, 0, 0);
    REFUSES_NULL(tenon_sequence_truncate, NULL, 0, 0, NULL);
    REFUSES_NULL(tenon_sequence_checkpoint, NULL, 0);
    REFUSES_NULL(tenon_sequence_copy, NULL, 0, 1);
    REFUSES_NULL(tenon_sequence_save, NULL, 0, NULL, 0, &bytes);
    REFUSES_NULL(tenon_sequence_restore, NULL, 0, "", 0);
    check_and_close_all();
}

Test(handles, every_function_refuses_null_for_its_result)
{
    const tenon_vocab *vocab = NULL;
    ASSERT_OK(tenon_model_vocab(model, &vocab, &error));
    REFUSES_NULL(tenon_runtime_plugins, runtime, NULL);
    REFUSES_NULL(tenon_runtime_devices, runtime, NULL);
    REFUSES_NULL(tenon_inspect, runtime, path, NULL);
    REFUSES_NULL(tenon_vocab_open, runtime, path, NULL);
    REFUSES_NULL(tenon_tokenize, vocab, "a", 1, 0, NULL, 0, NULL);
    REFUSES_NULL(tenon_detokenize, vocab, NULL, 0, 0, NULL);
    REFUSES_NULL(tenon_render_prompt, vocab, NULL, 0, "{}", 2, NULL);
    REFUSES_NULL(tenon_model_open, runtime, path, NULL, NULL);
    REFUSES_NULL(tenon_model_vocab, model, NULL);
    REFUSES_NULL(tenon_model_plan, model, NULL, NULL);
    REFUSES_NULL(tenon_context_create, model, NULL, NULL);
    REFUSES_NULL(tenon_reply_start, context, "{}", 2, NULL);
    REFUSES_NULL(tenon_ask, context, "a", 1, NULL, 0, NULL);
    REFUSES_NULL(tenon_embed, context, NULL, 0, 0, NULL, NULL);
    REFUSES_NULL(tenon_sequence_save, context, 0, NULL, 0, NULL);

    tenon_reply *reply = start(context, REQUEST);
    REFUSES_NULL(tenon_reply_next, reply, NULL);
    cr_assert_eq(finish(reply).score_count, 4);
    check_and_close_all();
}

Test(handles, functions_that_cannot_fail_accept_null)
{
    cr_assert_eq(tenon_model_logit_count(NULL) + tenon_model_trained_length(NULL) + tenon_context_length(NULL) +
                     tenon_context_row_width(NULL) + tenon_sequence_length(NULL, 0) + tenon_vocab_size(NULL) +
                     tenon_vocab_is_stop(NULL, 0) + tenon_text_length(NULL),
                 0);
    cr_assert_eq(tenon_error_code(NULL), TENON_OK);
    cr_assert_str_empty(tenon_error_cause(NULL));
    cr_assert_str_empty(tenon_error_remedy(NULL));
    cr_assert_str_empty(tenon_text_data(NULL));
    cr_assert_null(tenon_embeddings_get(NULL, 0));
    tenon_reply_cancel(NULL);
    tenon_reply_free(NULL);
    tenon_embeddings_free(NULL);
    tenon_context_free(NULL);
    tenon_model_free(NULL);
    tenon_vocab_free(NULL);
    tenon_runtime_free(NULL);
    tenon_text_free(NULL);
    tenon_error_free(NULL);
    check_and_close_all();
}

Test(handles, every_struct_needs_its_size)
{
    tenon_context *hidden = open_context(model, (tenon_context_options){.length = 32, .output = "hidden"});
    const tenon_embed_options pooled = {.size = sizeof pooled, .pooling = TENON_POOLING_MEAN};
    tenon_embeddings *embeddings = NULL;
    tenon_text *text = NULL;
    ASSERT_FAILS(tenon_runtime_create(&(tenon_runtime_options){0}, &(tenon_runtime *){NULL}, &error), TENON_ERR_INVALID,
                 "tenon_runtime_options has the size 0");
    ASSERT_FAILS(tenon_model_open(runtime, path, &(tenon_model_options){.size = 3}, &(tenon_model *){NULL}, &error),
                 TENON_ERR_INVALID, "tenon_model_options has the size 3");
    ASSERT_FAILS(tenon_model_plan(model, &(tenon_context_options){.size = 1 << 30}, &text, &error), TENON_ERR_INVALID,
                 "tenon_context_options has the size");
    ASSERT_FAILS(tenon_evaluate(context, &(tenon_run){0}, 1, sizeof(tenon_run), &error), TENON_ERR_INVALID,
                 "tenon_run has the size 0");
    ASSERT_FAILS(tenon_embed(hidden, NULL, 0, 0, &(tenon_embed_options){0}, &embeddings, &error), TENON_ERR_INVALID,
                 "tenon_embed_options has the size 0");
    ASSERT_FAILS(
        tenon_embed(hidden, &(tenon_embed_input){0}, 1, sizeof(tenon_embed_input), &pooled, &embeddings, &error),
        TENON_ERR_INVALID, "tenon_embed_input has the size 0");
    tenon_context_free(hidden);
    check_and_close_all();
}

Test(handles, a_reply_outlives_its_makers_in_any_order)
{
    static const char *const orders[] = {"rmc", "rcm", "mrc", "mcr", "crm", "cmr"};
    for (size_t i = 0; i < TENON_COUNT(orders); i++) {
        tenon_reply *reply = start(context, REQUEST);
        struct outcome outcome = {0};
        for (const char *next = orders[i]; *next; next++) {
            tenon_runtime_free(*next == 'r' ? runtime : NULL);
            tenon_model_free(*next == 'm' ? model : NULL);
            tenon_context_free(*next == 'c' ? context : NULL);
            cr_assert(read_event(reply, &outcome));
        }
        cr_assert_eq(finish(reply).done.generated_tokens, 4);
        open_all();
    }
    check_and_close_all();
}

Test(handles, a_sequence_that_a_reply_uses_is_busy)
{
    char saved[256];
    uint64_t bytes = 0;
    ASSERT_OK(tenon_sequence_save(context, 1, saved, sizeof saved, &bytes, &error));
    tenon_reply *reply = start(context, REQUEST);
    cr_assert(read_event(reply, &(struct outcome){0}));

    const tenon_run run = {.size = sizeof run, .tokens = &(int32_t){1}, .token_count = 1};
    ASSERT_FAILS(tenon_evaluate(context, &run, 1, sizeof run, &error), TENON_ERR_BUSY, "sequence 0");
    ASSERT_FAILS(tenon_sequence_checkpoint(context, 0, &error), TENON_ERR_BUSY, "sequence 0");
    ASSERT_FAILS(tenon_sequence_copy(context, 0, 1, &error), TENON_ERR_BUSY, "sequence 0");
    ASSERT_FAILS(tenon_sequence_copy(context, 1, 0, &error), TENON_ERR_BUSY, "sequence 0");
    ASSERT_FAILS(tenon_sequence_restore(context, 0, saved, bytes, &error), TENON_ERR_BUSY, "sequence 0");
    ASSERT_FAILS(tenon_sequence_save(context, 0, NULL, 0, &bytes, &error), TENON_ERR_BUSY, "sequence 0");
    cr_assert_eq(tenon_sequence_length(context, 0), 3);
    cr_assert_eq(finish(reply).done.generated_tokens, 4);
    check_and_close_all();
}

struct meddling {
    tenon_reply *reply;
    tenon_reply *unwanted_reply;
    tenon_context *unwanted_context;
};

static int32_t meddle(void *user, uint64_t done, uint64_t total)
{
    (void)done;
    (void)total;
    struct meddling *meddling = user;
    const tenon_event *event = NULL;
    tenon_context *other = NULL;
    tenon_text *text = NULL;
    uint64_t bytes = 0;
    ASSERT_FAILS(tenon_reply_next(meddling->reply, &event, &error), TENON_ERR_BUSY, "callback");
    ASSERT_FAILS(tenon_model_plan(model, NULL, &text, &error), TENON_ERR_BUSY, "callback");
    ASSERT_FAILS(tenon_context_create(model, NULL, &other, &error), TENON_ERR_BUSY, "callback");
    ASSERT_FAILS(tenon_evaluate(context, NULL, 0, 0, &error), TENON_ERR_BUSY, "callback");
    ASSERT_FAILS(tenon_sequence_truncate(context, 1, 0, NULL, &error), TENON_ERR_BUSY, "callback");
    ASSERT_FAILS(tenon_sequence_save(context, 1, NULL, 0, &bytes, &error), TENON_ERR_BUSY, "callback");
    tenon_reply_free(meddling->unwanted_reply);
    tenon_context_free(meddling->unwanted_context);
    return 1;
}

Test(handles, a_callback_that_uses_its_model_is_refused_rather_than_left_waiting)
{
    struct meddling meddling = {.reply = start(context, REQUEST),
                                .unwanted_reply = start(context, REQUEST),
                                .unwanted_context = open_context(model, (tenon_context_options){.length = 8})};
    tenon_context *hidden = open_context(model, (tenon_context_options){.length = 32, .output = "hidden"});
    const tenon_embed_input input = {.size = sizeof input, .tokens = &(int32_t){1}, .token_count = 1};
    const tenon_embed_options options = {
        .size = sizeof options, .pooling = TENON_POOLING_LAST, .progress = meddle, .progress_user = &meddling};
    tenon_embeddings *embeddings = NULL;
    ASSERT_FAILS(tenon_embed(hidden, &input, 1, sizeof input, &options, &embeddings, &error), TENON_ERR_CANCELLED,
                 "cancelled");
    cr_assert_eq(finish(meddling.reply).score_count, 4);
    tenon_context_free(hidden);
    check_and_close_all();
}
