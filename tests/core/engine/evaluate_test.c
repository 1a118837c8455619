/* Ragged batches, pages, windows and slots: however the work is cut, the logits are transformers'. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "host/host.h"
#include "host/models.h"
#include "host/references.h"
#include "support/paths.h"
#include "support/random.h"

#define BOUND 1e-4
#define SEQUENCES 3

/* Full caches, windows with shared caches, windows with sinks and experts, and recurrent state. */
static const char *const models[] = {"qwen3", "gemma4-e", "gptoss", "qwen35"};

struct subject {
    struct reference reference;
    tenon_context *context;
};

static struct subject open_subject(const char *name, tenon_context_options options)
{
    const struct reference reference = read_reference(model_file(name));
    options.length = options.length ? options.length : reference.count;
    return (struct subject){reference, open_family(name, options)};
}

static void run_random_round(const struct subject *subject, float *logits, uint64_t *seed)
{
    const struct reference *reference = &subject->reference;
    tenon_run runs[SEQUENCES];
    uint32_t ends[SEQUENCES];
    for (uint32_t s = 0; s < SEQUENCES; s++) {
        uint32_t length = tenon_sequence_length(subject->context, s);
        if (length == reference->count || random_below(seed, 4) == 0) {
            const uint32_t wanted = length - random_below(seed, (random_below(seed, 2) ? length : length / 16) + 1);
            ASSERT_OK(tenon_sequence_truncate(subject->context, s, wanted, &length, &error));
            cr_assert(length == wanted || length == 0);
        }
        const uint32_t count = random_below(seed, reference->count - length + 1);
        ends[s] = length + count;
        runs[s] = (tenon_run){.size = sizeof(tenon_run),
                              .sequence = s,
                              .tokens = reference->ids + length,
                              .token_count = count,
                              .logit_rows = random_below(seed, count + 1),
                              .logits = logits + (size_t)s * reference->count * reference->width};
    }
    ASSERT_OK(tenon_evaluate(subject->context, runs, SEQUENCES, sizeof runs[0], &error));
    for (uint32_t s = 0; s < SEQUENCES; s++) {
        cr_assert_eq(tenon_sequence_length(subject->context, s), ends[s]);
        cr_assert_leq(logit_error(reference, runs[s].logits, ends[s] - runs[s].logit_rows, runs[s].logit_rows), BOUND);
    }
}

Test(evaluate, random_schedules_give_the_reference_logits)
{
    uint64_t seed = 1;
    for (size_t m = 0; m < 2 * TENON_COUNT(models); m++) {
        const tenon_context_options options = {.sequences = SEQUENCES,
                                               .step_tokens = 1 + random_below(&seed, m % 2 ? 200 : 9),
                                               .step_outputs = 1 + random_below(&seed, 20)};
        const struct subject subject = open_subject(models[m / 2], options);
        float *logits = calloc((size_t)SEQUENCES * subject.reference.count * subject.reference.width, sizeof *logits);
        for (int round = 0; round < 10; round++)
            run_random_round(&subject, logits, &seed);
        free(logits);
        tenon_context_free(subject.context);
    }
}

static uint32_t kept_after_truncating(const char *name, uint32_t dropped)
{
    const struct subject subject =
        open_subject(name, (tenon_context_options){.length = 4096, .step_tokens = 8, .step_outputs = 8});
    const uint32_t count = subject.reference.count;
    feed_reference(subject.context, 0, &subject.reference, 0, count, count);
    uint32_t kept = 0;
    ASSERT_OK(tenon_sequence_truncate(subject.context, 0, count - dropped, &kept, &error));
    cr_assert_leq(feed_reference(subject.context, 0, &subject.reference, kept, count, count), BOUND);
    tenon_context_free(subject.context);
    return kept;
}

Test(evaluate, each_kind_of_state_goes_back_as_far_as_it_can)
{
    const uint32_t full = read_reference(model_file("qwen3")).count;
    const uint32_t windowed = read_reference(model_file("gptoss")).count;
    cr_assert_eq(kept_after_truncating("qwen3", full - 1), 1);
    cr_assert_eq(kept_after_truncating("gptoss", 3), windowed - 3);
    cr_assert_eq(kept_after_truncating("gptoss", windowed - 5), 0);
    cr_assert_eq(kept_after_truncating("qwen35", 1), 0);
}

static long state_bytes(const char *family, uint32_t length)
{
    tenon_model *model = open_model(family_file(family));
    tenon_context *context = open_context(model, (tenon_context_options){.length = length, .step_tokens = 16});
    const long bytes = planned_bytes(context, "cpu", "state");
    tenon_context_free(context);
    tenon_model_free(model);
    return bytes;
}

Test(evaluate, sliding_layers_keep_only_their_window)
{
    cr_assert_eq(state_bytes("mistral", 4096), state_bytes("mistral", 1024));
    cr_assert_eq(state_bytes("llama", 2048), 4 * state_bytes("llama", 512));
}

struct job {
    const struct subject *subject;
    uint32_t sequence;
    double error;
};

static void *feed_on_thread(void *argument)
{
    struct job *job = argument;
    const struct reference *reference = &job->subject->reference;
    job->error = feed_reference(job->subject->context, job->sequence, reference, 0, reference->count, 3);
    return NULL;
}

Test(evaluate, threads_take_turns_on_one_context)
{
    const struct subject subject = open_subject("qwen35", (tenon_context_options){.sequences = SEQUENCES});
    pthread_t threads[SEQUENCES];
    struct job jobs[SEQUENCES];
    for (uint32_t s = 0; s < SEQUENCES; s++) {
        jobs[s] = (struct job){.subject = &subject, .sequence = s};
        cr_assert_eq(pthread_create(&threads[s], NULL, feed_on_thread, &jobs[s]), 0);
    }
    for (uint32_t s = 0; s < SEQUENCES; s++) {
        pthread_join(threads[s], NULL);
        cr_assert_leq(jobs[s].error, BOUND);
    }
    tenon_context_free(subject.context);
}
