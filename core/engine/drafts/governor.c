#include "engine/drafts/governor.h"

#include <math.h>

#include "sdk/checked.h"

/* Where nothing is timed yet, a further row is hoped to add this share of a step, so that it gets tried. */
#define HOPED_ROW_COST 0.08

/* How much of a new time goes to all sizes of step, since the context grows and the machine's load changes; and how
 * much of the rest to its own. */
#define COMMON_RATE 0.2
#define OWN_RATE 0.25

/* Odds rest on about the last 20 tries, beside a prior that counts as two. */
#define MEMORY 0.95F
#define PRIOR_TRIES 2

/* Of the time spent on plain steps, and the most that is saved up, in steps. */
#define EXPLORING_SHARE 0.015
#define MOST_CREDIT 2

/* Times are noisy, so a guess has to promise this much more than none. */
#define LEAST_GAIN 1.03

/* What can be hoped of a draft's first guess. */
#define BEST_CHANCE 0.85

/* A lookup is as trustworthy as its match is long, and each right guess lengthens that. A draft's first guess is its
 * best. */
static uint32_t bucket_of(const struct guesses *guesses, uint32_t place)
{
    if (guesses->match_length == 0)
        return place == 0 ? 3 : 2;
    static const uint32_t least_lengths[ODDS_BUCKETS] = {1, 2, 3, 5, 10};
    uint32_t bucket = ODDS_BUCKETS - 1;
    while (bucket > 0 && guesses->match_length + place < least_lengths[bucket])
        bucket -= 1;
    return bucket;
}

static double chance_of(const struct guesses *guesses, uint32_t place)
{
    static const double priors[ODDS_BUCKETS] = {0.15, 0.3, 0.55, 0.7, 0.85};
    const uint32_t bucket = bucket_of(guesses, place);
    return (guesses->odds.hits[bucket] + PRIOR_TRIES * priors[bucket]) / (guesses->odds.tries[bucket] + PRIOR_TRIES);
}

void odds_learn(struct guesses *guesses, uint32_t place, bool was_right)
{
    const uint32_t bucket = bucket_of(guesses, place);
    guesses->odds.hits[bucket] = MEMORY * guesses->odds.hits[bucket] + (float)was_right;
    guesses->odds.tries[bucket] = MEMORY * guesses->odds.tries[bucket] + 1;
}

/* Between the nearest sizes that were timed; 0 if none was. */
static double step_cost(const struct governor *governor, uint32_t rows)
{
    if (rows > TIMED_ROWS)
        return step_cost(governor, TIMED_ROWS) * rows / TIMED_ROWS;
    const double *seconds = governor->step_seconds;
    uint32_t below = rows;
    uint32_t above = rows;
    while (below > 0 && seconds[below] == 0)
        below--;
    while (above <= TIMED_ROWS && seconds[above] == 0)
        above++;
    if (below > 0 && above <= TIMED_ROWS && below != above)
        return seconds[below] + (seconds[above] - seconds[below]) * (rows - below) / (above - below);
    const uint32_t nearest = below > 0 ? below : above;
    return nearest > TIMED_ROWS
               ? 0
               : seconds[nearest] * (1 + HOPED_ROW_COST * (rows - 1)) / (1 + HOPED_ROW_COST * (nearest - 1));
}

/* Noise can make more rows look cheaper than fewer, and so any guess worth making. */
static double speed_of(const struct governor *governor, const struct outlook *outlook)
{
    const double step = fmax(step_cost(governor, outlook->rows), step_cost(governor, 1));
    return outlook->tokens / (step + outlook->depth * governor->guess_seconds);
}

bool governor_finds_draft_too_slow(const struct governor *governor)
{
    const struct outlook plain = {.rows = 1, .tokens = 1};
    const struct outlook at_best = {.rows = 2, .tokens = 1 + BEST_CHANCE, .depth = 1};
    return step_cost(governor, 1) > 0 && governor->guess_seconds > step_cost(governor, 1) / 2 &&
           speed_of(governor, &at_best) < LEAST_GAIN * speed_of(governor, &plain);
}

void governor_time_draft(struct governor *governor, double seconds)
{
    governor->guess_seconds += (governor->guess_seconds > 0 ? OWN_RATE : 1) * (seconds - governor->guess_seconds);
}

uint32_t governor_choose(const struct governor *governor, const struct guesses *guesses, uint32_t most,
                         struct outlook *outlook)
{
    /* The first step is plain, to have something to compare with. */
    if (step_cost(governor, outlook->rows) == 0)
        return 0;
    const bool has_draft_steps = guesses->match_length == 0;
    if (has_draft_steps && governor->guess_seconds == 0) /* one step tells what the draft costs */
        most = (uint32_t)tenon_min(most, 1);
    struct outlook trial = *outlook;
    struct outlook best = *outlook;
    double best_speed = speed_of(governor, outlook) * pow(LEAST_GAIN, 1 / outlook->tokens);
    double chance = 1;
    for (uint32_t place = 0; place < most; place++) {
        chance *= chance_of(guesses, place);
        trial = (struct outlook){trial.rows + 1, trial.tokens + chance,
                                 has_draft_steps ? (uint32_t)tenon_max(trial.depth, place + 1) : 0};
        const bool explores = place == 0 && governor->credit > 0 && (has_draft_steps || chance > 0.5);
        if (explores || speed_of(governor, &trial) > best_speed) {
            best = trial;
            best_speed = fmax(best_speed, speed_of(governor, &trial));
        }
    }
    const uint32_t count = best.rows - outlook->rows;
    *outlook = best;
    return count;
}

static void time_step(struct governor *governor, uint32_t rows, double seconds)
{
    double *own = &governor->step_seconds[rows];
    if (*own == 0) {
        const double expected = step_cost(governor, rows);
        *own = expected > 0 ? fmin(seconds, 2 * expected) : seconds;
        return;
    }
    const double ratio = fmin(fmax(seconds / *own, 0.5), 1.5);
    const double common = pow(ratio, COMMON_RATE);
    for (uint32_t size = 1; size <= TIMED_ROWS; size++)
        governor->step_seconds[size] *= common;
    *own *= pow(ratio / common, OWN_RATE);
}

void governor_learn(struct governor *governor, const struct round_times *times, uint32_t accepted)
{
    if (times->step_seconds > 0 && times->rows <= TIMED_ROWS)
        time_step(governor, times->rows, times->step_seconds);
    else if (times->step_seconds > 0)
        time_step(governor, TIMED_ROWS, times->step_seconds * TIMED_ROWS / times->rows);
    if (times->depth > 0)
        governor_time_draft(governor, times->guess_seconds / times->depth);

    const double plain = step_cost(governor, times->writers);
    const double spent = step_cost(governor, times->rows) - plain + times->guess_seconds + times->catching_up_seconds;
    const double saved = plain * accepted / times->writers;
    governor->credit = fmin(governor->credit + EXPLORING_SHARE * plain + saved - spent, MOST_CREDIT * plain);
}
