#include "engine/replies/round.h"

#include "engine/context.h"
#include "engine/images/image_round.h"
#include "engine/replies/prefix.h"
#include "sdk/checked.h"
#include "sdk/os/memory.h"
#include "sdk/os/thread.h"

/* While replies are being written, prompts get only part of a step, so that each waits less for its next token. */
#define BUSY_STEP_DIVISOR 4
#define LEAST_BUSY_PROMPT_TOKENS 32

tenon_status round_create(struct round *round, tenon_context *context, tenon_fault *fault)
{
    const struct capacity *capacity = &context->plan.capacity;
    round->context = context;
    round->shares = tenon_allocate(capacity->sequences, sizeof *round->shares);
    round->logits = tenon_allocate(capacity->step_outputs, tenon_context_row_width(context) * sizeof *round->logits);
    round->writers = tenon_allocate(capacity->sequences, sizeof *round->writers);
    if (!round->shares || !round->logits || !round->writers)
        return tenon_fail_memory(fault, "the logits of a step");
    return speculator_create(&round->speculator, context, fault);
}

void round_free(struct round *round)
{
    speculator_free(&round->speculator);
    tenon_free(round->writers);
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
    const uint32_t first_row = context->plan.capacity.step_outputs - round->row_room;
    const tenon_run run = {.sequence = job->generation.totals.sequence,
                           .tokens = tokens,
                           .token_count = count,
                           .logit_rows = rows,
                           .logits = round->logits + (size_t)first_row * tenon_context_row_width(context)};
    round->shares[round->share_count++] =
        (struct share){.job = job, .run = run, .earlier_length = job->sequence->length, .first_row = first_row};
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

static bool has_draft(const struct round *round)
{
    return round->speculator.draft.guesser != GUESSER_NONE;
}

static void share_among_writers(struct round *round, struct job_list *jobs)
{
    const uint32_t room = (uint32_t)tenon_min(round->token_room, round->row_room);
    uint32_t count = 0;
    bool has_prompts = false;
    struct job *job = NULL;
    TAILQ_FOREACH (job, jobs, link) {
        struct guesses *guesses = &job->guesses;
        guesses->tokens[0] = job->generation.latest_token;
        guesses->count = guesses->kept = guesses->proposed = 0;
        job->has_share = false;
        has_prompts |= prompt_left(job) > 0;
        if (prompt_left(job) == 0 && count < room)
            round->writers[count++] = job;
    }

    /* Guesses must not take the row that a prompt needs to end. */
    if (has_draft(round))
        speculator_guess(&round->speculator, round->context, round->writers, count,
                         room - count - (has_prompts && count < room));
    for (uint32_t w = 0; w < count; w++) {
        const struct guesses *guesses = &round->writers[w]->guesses;
        round->has_guesses |= guesses->count > 0;
        if (round->writers[w]->failure.code == TENON_OK)
            add_share(round, round->writers[w], guesses->tokens, 1 + guesses->count, 1 + guesses->count);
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
    const struct head *head = &round->speculator.head;
    for (uint32_t s = 0; s < count; s++) {
        context->runs[s] = shares[s].run;
        shares[s].job->sequence->guess_count = shares[s].job->guesses.count;
    }
    if (head->step_hidden && count > 0) {
        context->batch.extra_rows = head->step_hidden + (size_t)shares->first_row * head->width;
        context->batch.extra_output = graph_find_output(graph, HIDDEN_OUTPUT);
    }
    if (round->has_shortlists)
        batch_choose_output(&context->batch, graph, graph_find_output(graph, SHORTLIST_OUTPUT));
    bool finished = false;
    const tenon_status status = context_step(context, context->runs, count, &finished, fault);
    batch_choose_output(&context->batch, graph, context->plan.output);
    context->batch.extra_rows = NULL;
    for (uint32_t s = 0; s < count && status != TENON_OK; s++)
        shares[s].job->sequence->guess_count = 0;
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
    round->has_guesses = false;
    round->speculator.times.writers = 0;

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
    const uint64_t start = tenon_nanoseconds();
    if (run_shares(round, round->shares, round->share_count, &fault) == TENON_OK) {
        struct round_times *times = &round->speculator.times;
        times->step_seconds = round->share_count == times->writers ? tenon_seconds_since(start) : 0;
        return;
    }

    /* One job's tokens may be to blame, so each is tried alone. */
    for (uint32_t s = 0; s < round->share_count; s++) {
        tenon_fault *failure = &round->shares[s].job->failure;
        if (round->share_count == 1)
            *failure = fault;
        else
            failure->code = run_shares(round, &round->shares[s], 1, failure);
    }
}

/* The next row counts only if it was computed for the token that was just chosen. */
static bool keeps_next_guess(const struct round *round, const struct job *job)
{
    const struct guesses *guesses = &job->guesses;
    const struct generation *generation = &job->generation;
    return guesses->kept < guesses->count && generation->latest_token == guesses->tokens[guesses->kept + 1] &&
           !generation->finish && (!round->has_shortlists || generation_takes_shortlists(generation));
}

static tenon_status deliver_share(struct round *round, const struct share *share, tenon_fault *fault)
{
    const size_t row_width = round->has_shortlists ? 2 * SHORTLIST_LENGTH : tenon_context_row_width(round->context);
    const tenon_run *run = &share->run;
    struct job *job = share->job;
    const uint32_t first_predicted = share->earlier_length + run->token_count - run->logit_rows + 1;
    job->generation.totals.drafted_tokens += job->guesses.count;
    for (uint32_t row = 0; row < run->logit_rows; row++) {
        TENON_TRY(generation_take(&job->generation, first_predicted + row, run->logits + row * row_width,
                                  round->has_shortlists, fault));
        if (keeps_next_guess(round, job)) {
            job->guesses.kept++;
            job->generation.totals.accepted_tokens++;
        } else if (first_predicted + row >= job->generation.prompt.count) {
            speculator_note_token(&round->speculator, job, share->first_row + row);
            break;
        }
    }
    return TENON_OK;
}

void round_deliver(struct round *round)
{
    uint32_t accepted = 0;
    for (uint32_t s = 0; s < round->share_count; s++) {
        struct job *job = round->shares[s].job;
        if (job->failure.code == TENON_OK && !job->cancelled)
            job->failure.code = deliver_share(round, &round->shares[s], &job->failure);
        if (job->guesses.count > 0)
            sequence_keep_guesses(&round->context->sequences, job->sequence, job->guesses.kept);
        accepted += job->guesses.kept;
    }
    if (round->speculator.times.writers > 0)
        governor_learn(&round->speculator.governor, &round->speculator.times, accepted);
}
