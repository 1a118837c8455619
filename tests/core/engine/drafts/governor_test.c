/* How many guesses the governor allows. The times here are made up, not measured. */
#include <criterion/criterion.h>

#include "engine/drafts/governor.h"
#include "sdk/fault.h"
#include "support/random.h"

#define ROUNDS 2000

/* Costs are in plain steps. */
struct world {
    double row_cost;
    double guess_cost;
    uint32_t percent_right;
};

struct player {
    struct governor governor;
    struct guesses guesses;
    uint64_t seed;
};

/* Tokens for each plain step's time. */
static double play(struct player *player, struct world world)
{
    double tokens = 0;
    double seconds = 0;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        struct outlook outlook = {.rows = 1, .tokens = 1};
        const uint32_t count = governor_choose(&player->governor, &player->guesses, 7, &outlook);
        uint32_t kept = 0;
        for (bool is_right = true; is_right && kept < count; kept += is_right) {
            is_right = random_below(&player->seed, 100) < world.percent_right;
            odds_learn(&player->guesses, kept, is_right);
        }
        const double noise = 1 + 0.05 * random_signed(&player->seed);
        const struct round_times times = {.writers = 1,
                                          .rows = 1 + count,
                                          .depth = count,
                                          .step_seconds = noise * (1 + world.row_cost * count),
                                          .guess_seconds = world.guess_cost * count};
        governor_learn(&player->governor, &times, kept);
        tokens += 1 + kept;
        seconds += times.step_seconds + times.guess_seconds;
    }
    return tokens / seconds;
}

Test(governor, loses_little_to_a_draft_that_does_not_pay)
{
    const struct world worlds[] = {{0.1, 0.1, 0}, {0.5, 0.3, 30}, {0.1, 1.5, 100}, {1, 0.05, 90}};
    for (size_t w = 0; w < TENON_COUNT(worlds); w++) {
        const double speed = play(&(struct player){.seed = w}, worlds[w]);
        cr_assert_gt(speed, 0.95, "world %zu: %g", w, speed);
    }
}

Test(governor, knows_a_draft_that_is_as_slow_as_its_model)
{
    struct governor governor = {0};
    governor_time_draft(&governor, 0.9);
    cr_assert_not(governor_finds_draft_too_slow(&governor), "before the model is timed");
    governor_learn(&governor, &(struct round_times){.writers = 1, .rows = 1, .step_seconds = 1}, 0);
    cr_assert(governor_finds_draft_too_slow(&governor));
    governor_time_draft(&governor, 0.1);
    governor_time_draft(&governor, 0.1);
    cr_assert_not(governor_finds_draft_too_slow(&governor), "once the first time has proved wrong");
}

/* The best fixed count, which is 7, gives 2.78 here. */
Test(governor, finds_the_gain_again_after_a_bad_stretch)
{
    struct player player = {.seed = 1};
    play(&player, (struct world){0.1, 0.05, 0});
    const double speed = play(&player, (struct world){0.1, 0.05, 90});
    cr_assert_gt(speed, 2.3, "%g", speed);
}
