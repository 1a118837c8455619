#include "engine/round.h"

#include "engine/context.h"
#include "engine/images/image_round.h"
#include "engine/prefix.h"
#include "sdk/checked.h"
#include "sdk/os/memory.h"

/* While replies are being written, prompts get only part of a step, so that each waits less for its next token. */
#define BUSY_STEP_DIVISOR 4
#define LEAST_BUSY_PROMPT_TOKENS 32

tenon_status round_create(struct round *round, tenon_context *context, tenon_fault *fault)
{
    const struct capacity *capacity = &context->plan.capacity;
    round->context = context;
    round->shares = tenon_allocate(capacity->sequences, sizeof *round->shares);
    round->logits = tenon_allocate(capacity->step_outputs, tenon_context_row_width(context) * sizeof *round->logits);
    return round->shares && round->logits ? TENON_OK : tenon_fail_memory(fault, "the logits of a step");
}

void round_free(struct round *round)
{
    tenon_free(round->shares);
    tenon_free(round->logits);
}

static uint32_t prompt_left(const struct job *job)
{
    const uint32_t count = job->generation.prompt.count;
    return count - (uint32_t)tenon_min(count, job->sequence->length);
}

static void add_share(struct round *round, struct job *job, const int32_t *tokens, uint32_t count, uint32_t rows)
{
    const tenon_context *context = round->context;
    const size_t first_row = context->plan.capacity.step_outputs - round->row_room;
    const tenon_run run = {.sequence = job->generation.totals.sequence,
                           .tokens = tokens,
                           .token_count = count,
                           .logit_rows = rows,
                           .logits = round->logits + first_row * tenon_context_row_width(context)};
    round->shares[round->share_count++] =
        (struct share){.job = job, .run = run, .earlier_length = job->sequence->length};
    round->token_room -= count;
    round->row_room -= rows;
    job->has_computed = true;
    job->has_share = true;
}

static void add_prompt_share(struct round *round, struct job *job)
{
    /* While it waited for its turn, another job may have computed the same start. */
    struct sequences *sequences = &round->context->sequences;
    if (!job->has_computed)
        prefix_reuse(sequences, job);

    const struct generation *generation = &job->generation;
    const uint32_t length = job->sequence->length;
    uint32_t count = (uint32_t)tenon_min(prefix_step_limit(sequences, job) - length, round->token_room);
    uint32_t rows = 0;
    if (generation->settings.scores_prompt)
        rows = count = (uint32_t)tenon_min(count, round->row_room);
    else if (count == prompt_left(job) && round->row_room > 0)
        rows = 1;
    else if (count == prompt_left(job))
        count--;
    if (count > 0)
        add_share(round, job, generation->prompt.ids + length, count, rows);
}

static void share_among_writers(struct round *round, struct job_list *jobs)
{
    struct job *job = NULL;
    TAILQ_FOREACH (job, jobs, link) {
        job->has_share = false;
        if (prompt_left(job) == 0 && round->token_room > 0 && round->row_room > 0)
            add_share(round, job, &job->generation.latest_token, 1, 1);
    }

    /* Those that were served go to the back, in case there was no room for all. */
    for (uint32_t s = 0; s < round->share_count; s++) {
        TAILQ_REMOVE(jobs, round->shares[s].job, link);
        TAILQ_INSERT_TAIL(jobs, round->shares[s].job, link);
    }
}

/* In order of arrival, except that short prompts may take half of the room first, rather than wait for a long one. */
static void share_among_prompts(struct round *round, struct job_list *jobs)
{
    const uint32_t reserved = round->token_room - round->token_room / 2;
    struct job *job = NULL;
    TAILQ_FOREACH (job, jobs, link) {
        if (prompt_left(job) > 0 && prompt_left(job) + reserved <= round->token_room)
            add_prompt_share(round, job);
    }
    TAILQ_FOREACH (job, jobs, link) {
        if (prompt_left(job) > 0 && !job->has_share && round->token_room > 0)
            add_prompt_share(round, job);
    }
}

static bool all_take_shortlists(const struct round *round)
{
    bool all = graph_output_bit(&round->context->model->network.graph, SHORTLIST_OUTPUT) != 0;
    for (const struct share *share = round->shares; all && share < round->shares + round->share_count; share++)
        all = share->run.logit_rows == 0 || generation_takes_shortlists(&share->job->generation);
    return all;
}

static tenon_status run_shares(const struct round *round, const struct share *shares, uint32_t count,
                               tenon_fault *fault)
{
    tenon_context *context = round->context;
    const struct graph *graph = &context->model->network.graph;
    for (uint32_t s = 0; s < count; s++)
        context->runs[s] = shares[s].run;
    if (round->has_shortlists)
        batch_choose_output(&context->batch, graph, graph_find_output(graph, SHORTLIST_OUTPUT));
    bool finished = false;
    const tenon_status status = context_step(context, context->runs, count, &finished, fault);
    batch_choose_output(&context->batch, graph, context->plan.output);
    TENON_TRY(status);
    for (uint32_t s = 0; s < count; s++)
        prefix_keep(&context->sequences, shares[s].job, shares[s].earlier_length);
    return TENON_OK;
}

void round_compute(struct round *round, struct job_list *jobs)
{
    tenon_context *context = round->context;
    const struct capacity *capacity = &context->plan.capacity;
    round->share_count = 0;

    /* Images take every other round at most, so that text is never shut out. */
    round->is_for_image = !round->is_for_image && image_round_compute(context, jobs);
    if (round->is_for_image)
        return;

    round->token_room = capacity->step_tokens;
    round->row_room = capacity->step_outputs;
    share_among_writers(round, jobs);
    if (round->share_count > 0) {
        const uint64_t allowance = tenon_max(capacity->step_tokens / BUSY_STEP_DIVISOR, LEAST_BUSY_PROMPT_TOKENS);
        round->token_room = (uint32_t)tenon_min(round->token_room, allowance);
    }
    share_among_prompts(round, jobs);
    round->has_shortlists = all_take_shortlists(round);

    tenon_fault fault = {0};
    if (run_shares(round, round->shares, round->share_count, &fault) == TENON_OK)
        return;

    /* One job's tokens may be to blame, so each is tried alone. */
    for (uint32_t s = 0; s < round->share_count; s++) {
        tenon_fault *failure = &round->shares[s].job->failure;
        if (round->share_count == 1)
            *failure = fault;
        else
            failure->code = run_shares(round, &round->shares[s], 1, failure);
    }
}

static tenon_status deliver_share(const struct round *round, const struct share *share, tenon_fault *fault)
{
    const size_t row_width = round->has_shortlists ? 2 * SHORTLIST_LENGTH : tenon_context_row_width(round->context);
    const tenon_run *run = &share->run;
    const uint32_t first_predicted = share->earlier_length + run->token_count - run->logit_rows + 1;
    for (uint32_t row = 0; row < run->logit_rows; row++)
        TENON_TRY(generation_take(&share->job->generation, first_predicted + row, run->logits + row * row_width,
                                  round->has_shortlists, fault));
    return TENON_OK;
}

void round_deliver(struct round *round)
{
    for (uint32_t s = 0; s < round->share_count; s++) {
        struct job *job = round->shares[s].job;
        if (job->failure.code == TENON_OK && !job->cancelled)
            job->failure.code = deliver_share(round, &round->shares[s], &job->failure);
    }
}
