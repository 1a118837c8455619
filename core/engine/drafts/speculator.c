#include "engine/drafts/speculator.h"

#include "engine/context.h"
#include "engine/drafts/lookup.h"
#include "sdk/checked.h"
#include "sdk/os/memory.h"
#include "sdk/os/thread.h"

/* The first step only brings the follower's memory in, which would otherwise hold up a reply. */
static tenon_status start_follower(struct speculator *speculator, tenon_context *context, tenon_fault *fault)
{
    TENON_TRY(follower_create(&speculator->follower, context, fault));
    double seconds = 0;
    for (int step = 0; step < 2 && !speculator->draft.is_fixed; step++)
        TENON_TRY(follower_time_step(&speculator->follower, context, 0, &seconds, fault));
    governor_time_draft(&speculator->governor, seconds);
    return TENON_OK;
}

tenon_status speculator_create(struct speculator *speculator, tenon_context *context, tenon_fault *fault)
{
    speculator->draft = context->model->draft;
    if (speculator->draft.guesser == GUESSER_NONE)
        return TENON_OK;
    speculator->guessers = tenon_allocate(context->plan.capacity.sequences, sizeof *speculator->guessers);
    if (!speculator->guessers)
        return tenon_fail_memory(fault, "the draft");
    if (speculator->draft.guesser == GUESSER_HEAD)
        return head_create(&speculator->head, context, fault);
    return speculator->draft.guesser == GUESSER_FOLLOWER ? start_follower(speculator, context, fault) : TENON_OK;
}

void speculator_free(struct speculator *speculator)
{
    head_free(&speculator->head);
    follower_free(&speculator->follower);
    tenon_free(speculator->guessers);
}

/* No guess may lie past the reply's last token. */
static uint32_t useful_guesses(const struct job *job)
{
    const struct generation *generation = &job->generation;
    const uint64_t by_limit = generation->settings.max_tokens - generation->totals.generated_tokens;
    const uint64_t by_context = generation->context_length - 1 - job->sequence->length;
    return (uint32_t)tenon_min(by_limit, by_context) - 1;
}

static uint32_t choose_count(struct speculator *speculator, struct job *job, uint32_t room, struct outlook *outlook)
{
    struct guesses *guesses = &job->guesses;
    if (!guesses->has_odds)
        guesses->odds = speculator->odds;
    guesses->has_odds = true;
    uint32_t most = (uint32_t)tenon_min(speculator->draft.most_guesses, useful_guesses(job));
    if (speculator->draft.guesser == GUESSER_LOOKUP) {
        lookup_propose(job->sequence->tokens, job->sequence->length, most, guesses);
        most = guesses->proposed;
    }
    most = (uint32_t)tenon_min(most, room);
    return speculator->draft.is_fixed ? most : governor_choose(&speculator->governor, guesses, most, outlook);
}

/* Those with the most guesses come first. */
static void insert_guesser(struct job **guessers, uint32_t count, struct job *job)
{
    for (; count > 0 && guessers[count - 1]->guesses.count < job->guesses.count; count--)
        guessers[count] = guessers[count - 1];
    guessers[count] = job;
}

static tenon_status run_draft(struct speculator *speculator, tenon_context *context, uint32_t count, tenon_fault *fault)
{
    struct job *const *jobs = speculator->guessers;
    const bool is_head = speculator->draft.guesser == GUESSER_HEAD;
    const uint64_t start = tenon_nanoseconds();
    for (uint32_t j = 0; j < count && !is_head; j++)
        TENON_TRY(follower_catch_up(&speculator->follower, context, jobs[j], fault));
    const uint64_t caught_up = tenon_nanoseconds();
    TENON_TRY(is_head ? head_guess(&speculator->head, context, jobs, count, fault)
                      : follower_guess(&speculator->follower, context, jobs, count, fault));
    speculator->times.depth = jobs[0]->guesses.count;
    speculator->times.catching_up_seconds = 1e-9 * (double)(caught_up - start);
    speculator->times.guess_seconds = tenon_seconds_since(caught_up);
    for (uint32_t j = 0; j < count; j++)
        jobs[j]->guesses.proposed = jobs[j]->guesses.count;
    return TENON_OK;
}

/* A follower that is too slow is not made to read the text. It is only timed now and then, in case that was wrong. */
static void time_follower_again(struct speculator *speculator, tenon_context *context, struct job *job)
{
    if (speculator->governor.credit < speculator->governor.guess_seconds)
        return;
    job->failure.code = follower_time_step(&speculator->follower, context, job->generation.totals.sequence,
                                           &speculator->times.guess_seconds, &job->failure);
    governor_time_draft(&speculator->governor, speculator->times.guess_seconds);
}

void speculator_guess(struct speculator *speculator, tenon_context *context, struct job *const *writers,
                      uint32_t writer_count, uint32_t room)
{
    const bool is_lookup = speculator->draft.guesser == GUESSER_LOOKUP;
    const uint32_t most_guessers = is_lookup ? writer_count : context->plan.passes[PASS_DRAFT].capacity.step_outputs;
    struct outlook outlook = {.rows = writer_count, .tokens = writer_count};
    speculator->times = (struct round_times){.writers = writer_count, .rows = writer_count};
    if (speculator->draft.guesser == GUESSER_FOLLOWER && !speculator->draft.is_fixed && writer_count > 0 &&
        governor_finds_draft_too_slow(&speculator->governor)) {
        time_follower_again(speculator, context, writers[0]);
        return;
    }
    uint32_t count = 0;
    for (uint32_t w = 0; w < writer_count && count < most_guessers; w++) {
        const uint32_t fair_share = (uint32_t)tenon_divide_up(room, writer_count - w);
        const uint32_t guessed = writers[w]->guesses.count = choose_count(speculator, writers[w], fair_share, &outlook);
        room -= guessed;
        speculator->times.rows += guessed;
        if (guessed > 0)
            insert_guesser(speculator->guessers, count++, writers[w]);
    }

    tenon_fault fault = {0};
    if (is_lookup || count == 0 || (fault.code = run_draft(speculator, context, count, &fault)) == TENON_OK)
        return;
    for (uint32_t j = 0; j < count; j++) {
        speculator->guessers[j]->guesses.count = 0;
        speculator->guessers[j]->failure = fault;
    }
}

void speculator_note_token(struct speculator *speculator, struct job *job, uint32_t row)
{
    struct guesses *guesses = &job->guesses;
    if (speculator->draft.guesser == GUESSER_HEAD)
        head_keep_row(&speculator->head, job->generation.totals.sequence, row);
    if (guesses->proposed == 0)
        return;
    for (uint32_t place = 0; place < guesses->kept; place++)
        odds_learn(guesses, place, true);
    if (guesses->kept < guesses->proposed)
        odds_learn(guesses, guesses->kept, job->generation.latest_token == guesses->tokens[guesses->kept + 1]);
    speculator->odds = guesses->odds;
}
