#include "engine/drafts/follower.h"

#include "engine/context.h"
#include "engine/drafts/best_token.h"
#include "sdk/os/thread.h"

tenon_status follower_create(struct follower *follower, tenon_context *context, tenon_fault *fault)
{
    TENON_TRY(context_prepare_pass(context, PASS_DRAFT, &follower->sequences, &follower->batch, fault));
    const struct capacity *capacity = follower->batch.capacity;
    tenon_arena *arena = &follower->arena;
    follower->runs = tenon_arena_allocate(arena, capacity->step_outputs, sizeof *follower->runs);
    follower->unseen = tenon_arena_allocate(arena, capacity->step_outputs, sizeof *follower->unseen);
    follower->chunk = tenon_arena_allocate(arena, capacity->step_tokens, sizeof *follower->chunk);
    follower->logits = tenon_arena_allocate(arena, capacity->step_outputs, follower->batch.row_width * sizeof(float));
    if (!follower->runs || !follower->unseen || !follower->chunk || !follower->logits)
        return tenon_fail_memory(fault, "the draft");
    return TENON_OK;
}

void follower_free(struct follower *follower)
{
    batch_free(&follower->batch);
    sequences_free(&follower->sequences);
    tenon_arena_free(&follower->arena);
}

static struct sequence *own_sequence(const struct follower *follower, const struct job *job)
{
    return &follower->sequences.list[job->generation.totals.sequence];
}

/* The model's token at `index`, which may be its latest. One that the draft lacks is 0 to it. */
static int32_t token_at(const tenon_context *context, const struct job *job, uint32_t index)
{
    const int32_t token = index < job->sequence->length ? job->sequence->tokens[index] : job->guesses.tokens[0];
    return token < (int32_t)context->model->network.graph.passes[PASS_DRAFT].token_count ? token : 0;
}

static tenon_status run_all(struct follower *follower, tenon_context *context, uint32_t count, tenon_fault *fault)
{
    for (bool finished = false; !finished;)
        TENON_TRY(context_step_batch(context, &follower->batch, follower->runs, count, &finished, fault));
    return TENON_OK;
}

tenon_status follower_time_step(struct follower *follower, tenon_context *context, uint32_t sequence, double *seconds,
                                tenon_fault *fault)
{
    const int32_t token = 0;
    struct sequence *own = &follower->sequences.list[sequence];
    sequence_truncate(&follower->sequences, own, 0);
    follower->runs[0] = (tenon_run){
        .sequence = sequence, .tokens = &token, .token_count = 1, .logit_rows = 1, .logits = follower->logits};
    const uint64_t start = tenon_nanoseconds();
    TENON_TRY(run_all(follower, context, 1, fault));
    *seconds = tenon_seconds_since(start);
    sequence_truncate(&follower->sequences, own, 0);
    return TENON_OK;
}

static tenon_status read_until(struct follower *follower, tenon_context *context, const struct job *job, uint32_t end,
                               tenon_fault *fault)
{
    const struct sequence *own = own_sequence(follower, job);
    while (own->length < end) {
        const uint32_t count = (uint32_t)tenon_min(end - own->length, follower->batch.capacity->step_tokens);
        for (uint32_t i = 0; i < count; i++)
            follower->chunk[i] = token_at(context, job, own->length + i);
        follower->runs[0] =
            (tenon_run){.sequence = job->generation.totals.sequence, .tokens = follower->chunk, .token_count = count};
        TENON_TRY(run_all(follower, context, 1, fault));
    }
    return TENON_OK;
}

tenon_status follower_catch_up(struct follower *follower, tenon_context *context, const struct job *job,
                               tenon_fault *fault)
{
    struct sequence *own = own_sequence(follower, job);
    const uint32_t length = job->sequence->length;
    uint32_t shared = 0;
    while (shared < tenon_min(own->length, length) && own->tokens[shared] == token_at(context, job, shared))
        shared++;
    sequence_truncate(&follower->sequences, own, shared);

    const uint32_t history = job->generation.prompt.history_tokens;
    if (own->length < history) {
        TENON_TRY(read_until(follower, context, job, history, fault));
        sequence_checkpoint(&follower->sequences, own, history, CHECKPOINT_QUESTION);
    }
    /* After a round whose guesses were all right, a model that forgets nothing is one token behind. */
    const uint32_t usual_lag = follower->sequences.forgets ? context->plan.capacity.draft_tokens : 1;
    return length - own->length > usual_lag ? read_until(follower, context, job, length, fault) : TENON_OK;
}

static tenon_run next_run(struct follower *follower, const tenon_context *context, const struct job *job, uint32_t row,
                          uint32_t place)
{
    tenon_run run = {.sequence = job->generation.totals.sequence,
                     .tokens = &job->guesses.tokens[place],
                     .token_count = 1,
                     .logit_rows = 1,
                     .logits = follower->logits + (size_t)row * follower->batch.row_width};
    if (place > 0)
        return run;
    const uint32_t seen = own_sequence(follower, job)->length;
    run.tokens = follower->unseen[row];
    run.token_count = job->sequence->length + 1 - seen;
    for (uint32_t i = 0; i < run.token_count; i++)
        follower->unseen[row][i] = token_at(context, job, seen + i);
    return run;
}

tenon_status follower_guess(struct follower *follower, tenon_context *context, struct job *const *jobs,
                            uint32_t job_count, tenon_fault *fault)
{
    const uint32_t width = follower->batch.row_width;
    for (uint32_t place = 0; place < jobs[0]->guesses.count; place++) {
        while (jobs[job_count - 1]->guesses.count <= place)
            job_count--;
        for (uint32_t row = 0; row < job_count; row++)
            follower->runs[row] = next_run(follower, context, jobs[row], row, place);
        TENON_TRY(run_all(follower, context, job_count, fault));
        for (uint32_t row = 0; row < job_count; row++) {
            jobs[row]->guesses.tokens[place + 1] =
                best_token(&context->model->network.graph, follower->logits + (size_t)row * width, width);

            /* All that follows may be wrong, so this is where it has to be able to return to. */
            struct sequence *own = own_sequence(follower, jobs[row]);
            if (place == 0)
                sequence_checkpoint(&follower->sequences, own, own->length, CHECKPOINT_PROMPT);
        }
    }
    return TENON_OK;
}
