/* Replies that share a context say what they would say alone. */
#include <pthread.h>
#include <string.h>

#include "host/models.h"
#include "host/replies.h"
#include "support/random.h"

#define LENGTH 640
#define REQUESTS 12
#define THREADS 4
#define IDS 200

struct task {
    const char *request;
    struct outcome alone;
    uint32_t cancel_after; /* events */
    bool is_abandoned;     /* freed at that point, rather than read to its end */
    tenon_reply *reply;
    uint32_t event_count;
    struct outcome outcome;
};

static void fill_randomly(int32_t *ids, uint32_t count, uint64_t *seed)
{
    for (uint32_t i = 0; i < count; i++)
        ids[i] = (int32_t)random_below(seed, IDS);
}

/* Each prompt keeps some of the start of the one before. */
static void make_tasks(struct task *tasks, const char *family, uint64_t *seed)
{
    tenon_context *solo = open_family(family, (tenon_context_options){.length = LENGTH});
    int32_t ids[LENGTH];
    uint32_t count = 0;
    for (struct task *task = tasks; task < tasks + REQUESTS; task++) {
        const uint32_t kept = count > 400 || random_below(seed, 2) ? random_below(seed, count + 1) : count;
        count = kept + 1 + random_below(seed, random_below(seed, 2) ? 8 : 180);
        fill_randomly(ids + kept, count - kept, seed);
        *task = (struct task){.request = greedy_request(ids, count, 1 + random_below(seed, 20)),
                              .cancel_after = random_below(seed, 3) ? UINT32_MAX : random_below(seed, 8),
                              .is_abandoned = random_below(seed, 2)};
        ASSERT_OK(tenon_sequence_truncate(solo, 0, 0, NULL, &error));
        task->alone = ask(solo, task->request);
    }
    tenon_context_free(solo);
}

/* False once the task is over. */
static bool advance(struct task *task, tenon_context *context)
{
    if (!task->reply) {
        task->reply = start(context, task->request);
        return true;
    }
    const bool cancels = task->event_count++ == task->cancel_after;
    if (cancels && !task->is_abandoned)
        tenon_reply_cancel(task->reply);
    if (!(cancels && task->is_abandoned) && read_event(task->reply, &task->outcome))
        return true;
    tenon_reply_free(task->reply);
    return false;
}

/* Returns the tokens that were reused. */
static uint32_t check_tasks(const struct task *tasks)
{
    uint32_t reused = 0;
    for (const struct task *task = tasks; task < tasks + REQUESTS; task++) {
        assert_starts_alike(&task->outcome, &task->alone);
        reused += task->outcome.done.cached_tokens;
        if (task->cancel_after != UINT32_MAX)
            continue;
        cr_assert_eq(task->outcome.score_count, task->alone.score_count);
        cr_assert_str_eq(task->outcome.text, task->alone.text);
    }
    return reused;
}

static tenon_context *open_randomly(const char *family, uint64_t *seed)
{
    const tenon_context_options options = {.length = LENGTH,
                                           .sequences = 2 + random_below(seed, 4),
                                           .step_tokens = 2 + random_below(seed, random_below(seed, 3) ? 100 : 3),
                                           .step_outputs = 1 + random_below(seed, 5)};
    return open_family(family, options);
}

Test(batching, one_thread_drives_many_replies_in_random_order)
{
    static struct task tasks[REQUESTS];
    for (uint64_t trial = 0; trial < 2 * FAMILY_COUNT; trial++) {
        uint64_t seed = trial;
        make_tasks(tasks, families[trial % FAMILY_COUNT], &seed);
        tenon_context *context = open_randomly(families[trial % FAMILY_COUNT], &seed);
        bool is_over[REQUESTS] = {false};
        for (uint32_t left = REQUESTS, arrived = 1; left > 0;) {
            arrived += arrived < REQUESTS && random_below(&seed, 6) == 0;
            const uint32_t t = random_below(&seed, arrived);
            if (is_over[t])
                continue;
            is_over[t] = !advance(&tasks[t], context);
            left -= is_over[t];
        }
        cr_assert_gt(check_tasks(tasks), 0);
        tenon_context_free(context);
    }
}

struct client {
    tenon_context *context;
    struct task *tasks;
    pthread_t thread;
};

static void *run_client(void *argument)
{
    const struct client *client = argument;
    for (uint32_t t = 0; t < REQUESTS; t += THREADS) {
        while (advance(&client->tasks[t], client->context))
            continue;
    }
    return NULL;
}

Test(batching, requests_come_and_go_from_any_thread)
{
    static struct task tasks[REQUESTS];
    for (uint64_t trial = 0; trial < FAMILY_COUNT; trial++) {
        uint64_t seed = 100 + trial;
        make_tasks(tasks, families[trial], &seed);
        tenon_context *context = open_randomly(families[trial], &seed);
        struct client clients[THREADS];
        for (uint32_t c = 0; c < THREADS; c++) {
            clients[c] = (struct client){.context = context, .tasks = tasks + c};
            cr_assert_eq(pthread_create(&clients[c].thread, NULL, run_client, &clients[c]), 0);
        }
        for (uint32_t c = 0; c < THREADS; c++)
            pthread_join(clients[c].thread, NULL);
        check_tasks(tasks);
        tenon_context_free(context);
    }
}

static const char *random_request(uint32_t count, uint32_t max_tokens, uint64_t seed)
{
    int32_t ids[LENGTH];
    fill_randomly(ids, count, &seed);
    return greedy_request(ids, count, max_tokens);
}

static void read_until(tenon_reply *reply, struct outcome *outcome, uint32_t token_count)
{
    while (outcome->score_count < token_count)
        cr_assert(read_event(reply, outcome));
}

Test(batching, a_long_prompt_holds_up_neither_a_running_reply_nor_a_short_prompt)
{
    tenon_context *context = open_family("llama", (tenon_context_options){.length = LENGTH, .sequences = 3});
    struct outcome running = {0};
    tenon_reply *first = start(context, random_request(5, 100, 1));
    read_until(first, &running, 1);

    tenon_reply *longer = start(context, random_request(600, 1, 2));
    read_until(first, &running, 2);
    cr_assert_eq(tenon_sequence_length(context, 1), 128);
    cr_assert_eq(ask(context, random_request(10, 1, 3)).score_count, 1);
    cr_assert_eq(tenon_sequence_length(context, 1), 246);

    /* Every step so far gave the first reply a token, and a cancel allows no further step. */
    tenon_reply_cancel(longer);
    cr_assert_eq(finish(longer).done.finish, TENON_FINISH_CANCELLED);
    cr_assert_eq(tenon_sequence_length(context, 1), 246);
    cr_assert_eq(tenon_sequence_length(context, 0), 5 + 2);
    tenon_reply_free(first);
    tenon_context_free(context);
}

Test(batching, replies_wait_in_order_for_a_sequence_and_can_leave_the_queue)
{
    tenon_context *context = open_family("qwen35", (tenon_context_options){.length = 64});
    tenon_reply *first = start(context, random_request(5, 9, 1));
    tenon_reply *second = start(context, random_request(6, 9, 2));
    tenon_reply *third = start(context, random_request(7, 9, 3));
    struct outcome outcome = {0};
    read_until(first, &outcome, 1);
    ASSERT_FAILS(tenon_sequence_truncate(context, 0, 0, NULL, &error), TENON_ERR_BUSY, "sequence 0");
    tenon_context_free(context);

    tenon_reply_cancel(second);
    const struct outcome left = finish(second);
    cr_assert_eq(left.done.finish, TENON_FINISH_CANCELLED);
    cr_assert_eq(left.done.sequence, UINT32_MAX);
    cr_assert_eq(finish(third).score_count, 9);
    cr_assert_eq(finish(first).done.generated_tokens, 9);
}

static void *cancel_reply(void *reply)
{
    tenon_reply_cancel(reply);
    return NULL;
}

Test(batching, another_thread_cancels)
{
    tenon_context *context = open_family("gptoss", (tenon_context_options){.length = LENGTH});
    tenon_reply *reply = start(context, random_request(5, 500, 1));
    struct outcome outcome = {0};
    read_until(reply, &outcome, 3);
    pthread_t thread;
    cr_assert_eq(pthread_create(&thread, NULL, cancel_reply, reply), 0);
    pthread_join(thread, NULL);
    const struct outcome rest = finish(reply);
    cr_assert_eq(rest.done.finish, TENON_FINISH_CANCELLED);
    cr_assert_eq(rest.done.generated_tokens, 3);
    tenon_context_free(context);
}
