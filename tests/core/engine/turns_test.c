/* Whoever wants a model waits for one step of each caller that came before, and no longer.
 *
 * The tests hold the model's lock while the callers line up, so nothing depends on timing. */
#include <pthread.h>

#include "engine/context.h"
#include "host/replies.h"
#include "sdk/os/thread.h"
#include "support/paths.h"

#define TOKENS 40

static const int32_t ids[TOKENS] = {5, 6, 7};

static tenon_model *model;

static void open_llama(void)
{
    model = open_model(model_file("llama/model.gguf"));
}

static void close_llama(void)
{
    tenon_model_free(model);
}

TestSuite(turns, .init = open_llama, .fini = close_llama);

static tenon_context *open_stepping(const char *output)
{
    return open_context(model, (tenon_context_options){.length = 64, .step_tokens = 1, .output = output});
}

static uint64_t callers_in_line(struct turns *turns)
{
    pthread_mutex_lock(&turns->mutex);
    const uint64_t count = turns->next_ticket - turns->served_ticket - 1;
    pthread_mutex_unlock(&turns->mutex);
    return count;
}

static pthread_t line_up(struct turns *turns, void *(*call)(void *), void *argument)
{
    const uint64_t before = callers_in_line(turns);
    pthread_t thread;
    cr_assert_eq(pthread_create(&thread, NULL, call, argument), 0);
    while (callers_in_line(turns) == before)
        tenon_thread_yield();
    return thread;
}

static void *evaluate(void *context)
{
    const tenon_run run = {.size = sizeof run, .tokens = ids, .token_count = TOKENS};
    ASSERT_OK(tenon_evaluate(context, &run, 1, sizeof run, &error));
    return NULL;
}

static void *embed(void *context)
{
    const tenon_embed_input input = {.size = sizeof input, .tokens = ids, .token_count = TOKENS};
    const tenon_embed_options options = {.size = sizeof options, .pooling = TENON_POOLING_MEAN};
    tenon_embeddings *embeddings = NULL;
    ASSERT_OK(tenon_embed(context, &input, 1, sizeof input, &options, &embeddings, &error));
    tenon_embeddings_free(embeddings);
    return NULL;
}

static void *read_whole(void *reply)
{
    cr_assert_eq(finish(reply).done.generated_tokens, TOKENS);
    return NULL;
}

struct look {
    tenon_context **contexts;
    uint32_t lengths[3];
};

static void *look_at_lengths(void *argument)
{
    struct look *look = argument;
    turns_take(&model->lock);
    for (size_t c = 0; c < TENON_COUNT(look->lengths); c++)
        look->lengths[c] = look->contexts[c]->sequences.list[0].length;
    turns_give(&model->lock);
    return NULL;
}

Test(turns, contexts_that_evaluate_embed_and_reply_get_a_step_each)
{
    tenon_context *contexts[] = {open_stepping(NULL), open_stepping("hidden"), open_stepping(NULL)};
    tenon_reply *reply = start(contexts[2], greedy_request(ids, 3, TOKENS));
    struct look look = {.contexts = contexts};
    turns_take(&model->lock);
    pthread_t threads[4];
    threads[0] = line_up(&model->lock, evaluate, contexts[0]);
    threads[1] = line_up(&model->lock, embed, contexts[1]);
    threads[2] = line_up(&model->lock, read_whole, reply);
    threads[3] = line_up(&model->lock, look_at_lengths, &look);
    turns_give(&model->lock);
    for (size_t t = 0; t < TENON_COUNT(threads); t++)
        pthread_join(threads[t], NULL);
    for (size_t c = 0; c < TENON_COUNT(contexts); c++) {
        cr_assert_eq(look.lengths[c], 1);
        tenon_context_free(contexts[c]);
    }
}

static void *save_second_sequence(void *context)
{
    char saved[1024];
    uint64_t bytes = 0;
    ASSERT_OK(tenon_sequence_save(context, 1, saved, sizeof saved, &bytes, &error));
    return NULL;
}

static void *expect_the_prompt_alone(void *context)
{
    cr_assert_eq(tenon_sequence_length(context, 0), 3);
    return NULL;
}

Test(turns, a_save_waits_for_one_step_of_a_running_reply)
{
    tenon_context *context = open_context(model, (tenon_context_options){.length = 64, .sequences = 2});
    tenon_reply *reply = start(context, greedy_request(ids, 3, TOKENS));
    turns_take(&model->lock);
    pthread_t threads[3];
    threads[0] = line_up(&model->lock, read_whole, reply);
    threads[1] = line_up(&context->lock, save_second_sequence, context);
    threads[2] = line_up(&context->lock, expect_the_prompt_alone, context);
    turns_give(&model->lock);
    for (size_t t = 0; t < TENON_COUNT(threads); t++)
        pthread_join(threads[t], NULL);
    tenon_context_free(context);
}

Test(turns, a_second_reader_of_a_reply_is_refused)
{
    tenon_context *context = open_stepping(NULL);
    tenon_reply *reply = start(context, greedy_request(ids, 3, TOKENS));
    turns_take(&model->lock);
    const pthread_t reader = line_up(&model->lock, read_whole, reply);
    const tenon_event *event = NULL;
    ASSERT_FAILS(tenon_reply_next(reply, &event, &error), TENON_ERR_BUSY, "another call is waiting");
    turns_give(&model->lock);
    pthread_join(reader, NULL);
    tenon_context_free(context);
}
