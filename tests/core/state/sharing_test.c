/* Sequences that share, part, go back and are restored give the logits of a cold run over their tokens. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "host/models.h"
#include "host/references.h"
#include "support/random.h"

#define SEQUENCES 3
#define LENGTH 640 /* enough for windowed layers to give up pages */
#define WIDTH 4096
#define IDS 200

struct world {
    const char *family;
    tenon_context *context;
    tenon_context *cold;
    int32_t tokens[SEQUENCES][LENGTH];
    uint32_t marks[SEQUENCES]; /* the latest checkpoint */
    uint64_t seed;
};

static void assert_like_cold(struct world *world, uint32_t sequence, const float *logits)
{
    static float expected[WIDTH];
    const tenon_run run = {.size = sizeof run,
                           .tokens = world->tokens[sequence],
                           .token_count = tenon_sequence_length(world->context, sequence),
                           .logit_rows = 1,
                           .logits = expected};
    ASSERT_OK(tenon_sequence_truncate(world->cold, 0, 0, NULL, &error));
    ASSERT_OK(tenon_evaluate(world->cold, &run, 1, sizeof run, &error));
    const struct reference cold = {.logits = expected, .count = 1, .width = tenon_context_row_width(world->cold)};
    const double difference = logit_error(&cold, logits, 0, 1);
    cr_assert_eq(difference, 0, "the logits of %s differ by %g", world->family, difference);
}

/* All in one call, so that sequences which share a page meet in one step. */
static void append_to_all(struct world *world)
{
    static float logits[SEQUENCES][WIDTH];
    tenon_run runs[SEQUENCES];
    for (uint32_t s = 0; s < SEQUENCES; s++) {
        const uint32_t length = tenon_sequence_length(world->context, s);
        const uint32_t wanted = random_below(&world->seed, random_below(&world->seed, 2) ? 6 : 200);
        const uint32_t count = wanted < LENGTH - length ? wanted : LENGTH - length;
        for (uint32_t i = 0; i < count; i++)
            world->tokens[s][length + i] = (int32_t)random_below(&world->seed, IDS);
        runs[s] = (tenon_run){.size = sizeof(tenon_run),
                              .sequence = s,
                              .tokens = world->tokens[s] + length,
                              .token_count = count,
                              .logit_rows = count > 0,
                              .logits = logits[s]};
    }
    ASSERT_OK(tenon_evaluate(world->context, runs, SEQUENCES, sizeof runs[0], &error));
    for (uint32_t s = 0; s < SEQUENCES; s++) {
        if (runs[s].token_count > 0)
            assert_like_cold(world, s, logits[s]);
    }
}

static void go_back(struct world *world, uint32_t sequence)
{
    const uint32_t length = tenon_sequence_length(world->context, sequence);
    const uint32_t mark = world->marks[sequence];
    const uint32_t least = random_below(&world->seed, 4) ? mark : 0;
    const uint32_t wanted = least + random_below(&world->seed, length - least + 1);
    uint32_t kept = 0;
    ASSERT_OK(tenon_sequence_truncate(world->context, sequence, wanted, &kept, &error));
    cr_assert_leq(kept, wanted);
    if (wanted >= mark)
        cr_assert_geq(kept, mark);
    else
        world->marks[sequence] = 0;
}

static void copy_by_saving(tenon_context *context, uint32_t to, uint32_t from)
{
    uint64_t bytes = 0;
    cr_assert_eq(tenon_sequence_save(context, from, NULL, 0, &bytes, NULL), TENON_ERR_TOO_SMALL);
    char *saved = malloc(bytes);
    ASSERT_OK(tenon_sequence_save(context, from, saved, bytes, &bytes, &error));
    ASSERT_OK(tenon_sequence_restore(context, to, saved, bytes, &error));
    free(saved);
}

static void meddle(struct world *world)
{
    const uint32_t sequence = random_below(&world->seed, SEQUENCES);
    const uint32_t other = random_below(&world->seed, SEQUENCES);
    const uint32_t action = random_below(&world->seed, 6);
    if (action < 2) {
        ASSERT_OK(tenon_sequence_checkpoint(world->context, sequence, &error));
        world->marks[sequence] = tenon_sequence_length(world->context, sequence);
    } else if (action < 4) {
        go_back(world, sequence);
    } else {
        if (action == 4)
            ASSERT_OK(tenon_sequence_copy(world->context, sequence, other, &error));
        else
            copy_by_saving(world->context, sequence, other);
        memmove(world->tokens[sequence], world->tokens[other], sizeof world->tokens[0]);
        world->marks[sequence] = world->marks[other];
    }
}

static void run_world(const char *family, uint64_t seed)
{
    struct world world = {.family = family, .seed = seed};
    const tenon_context_options options = {.length = LENGTH,
                                           .sequences = SEQUENCES,
                                           .step_tokens = 4 + random_below(&world.seed, 100),
                                           .checkpoints = 1 + (uint32_t)seed % 3};
    world.context = open_family(family, options);
    world.cold = open_family(family, (tenon_context_options){.length = LENGTH});
    cr_assert_leq(tenon_context_row_width(world.cold), WIDTH);
    for (int round = 0; round < 14; round++) {
        append_to_all(&world);
        for (int i = 0; i < 4; i++)
            meddle(&world);
    }
    tenon_context_free(world.context);
    tenon_context_free(world.cold);
}

Test(sharing, random_histories_give_the_logits_of_a_cold_run)
{
    for (uint64_t seed = 0; seed < 2 * FAMILY_COUNT; seed++)
        run_world(families[seed % FAMILY_COUNT], seed);
}

Test(sharing, a_checkpoint_needs_room_only_where_state_forgets)
{
    const tenon_context_options options = {.length = 64, .checkpoints = TENON_ZERO};
    tenon_context *recurrent = open_family("qwen35", options);
    tenon_context *full = open_family("llama", options);
    ASSERT_FAILS(tenon_sequence_checkpoint(recurrent, 0, &error), TENON_ERR_LIMIT, "no checkpoints");
    ASSERT_OK(tenon_sequence_checkpoint(full, 0, &error));
    tenon_context_free(recurrent);
    tenon_context_free(full);
}
