#include "conformance/scenario.h"

#include "sdk/checked.h"

const struct scenario ragged_scenario = {
    .step_count = 5,
    .steps =
        {
            {{7, 1, 13}, {WANT_SOME, WANT_LAST, WANT_ALL}},
            {{0, 1, 0}, {WANT_LAST, WANT_LAST, WANT_LAST}},
            {{1, 1, 1}, {WANT_LAST, WANT_NONE, WANT_LAST}},
            {{2, 0, 0}, {WANT_NONE, WANT_NONE, WANT_NONE}},
            {{1, 4, 0}, {WANT_LAST, WANT_SOME, WANT_LAST}},
        },
};

const struct scenario prompt_scenario = {
    .step_count = 2,
    .steps =
        {
            {{131, 0, 18}, {WANT_SOME, WANT_LAST, WANT_LAST}},
            {{1, 32, 0}, {WANT_LAST, WANT_ALL, WANT_LAST}},
        },
};

const struct scenario paged_scenario = {
    .step_count = 7,
    .steps =
        {
            {{61, 1, 128}, {WANT_ALL, WANT_LAST, WANT_SOME}},
            {{3, 1, 1}, {WANT_NONE, WANT_LAST, WANT_LAST}},
            {{1, 29, 0}, {WANT_LAST, WANT_SOME, WANT_LAST}},
            {{0, 1, 137}, {WANT_LAST, WANT_NONE, WANT_SOME}},
            {{0, 0, 1}, {WANT_LAST, WANT_LAST, WANT_LAST}},
            {{70, 1, 2}, {WANT_LAST, WANT_LAST, WANT_ALL}},
            {{1, 1, 1}, {WANT_LAST, WANT_LAST, WANT_LAST}},
        },
};

const struct scenario deep_scenario = {
    .step_count = 3,
    .steps =
        {
            {{9000, 1023, 0}, {WANT_LAST, WANT_NONE, WANT_LAST}},
            {{1, 1, 1}, {WANT_LAST, WANT_LAST, WANT_LAST}},
            {{5, 1, 0}, {WANT_ALL, WANT_LAST, WANT_LAST}},
        },
};

/* Sequence 1 writes into a page whose later tokens are still sequence 0's. */
const struct scenario forked_scenario = {
    .step_count = 4,
    .steps =
        {
            {{150, 0, 0}, {WANT_LAST, WANT_LAST, WANT_LAST}},
            {{0, 1, 5}, {WANT_LAST, WANT_LAST, WANT_ALL}},
            {{0, 9, 1}, {WANT_LAST, WANT_ALL, WANT_LAST}},
            {{0, 70, 40}, {WANT_LAST, WANT_SOME, WANT_SOME}},
        },
    .inherited = {0, 75, 64},
};

const struct scenario guessed_scenario = {
    .step_count = 3,
    .steps =
        {
            {{5, 1, 70}, {WANT_ALL, WANT_LAST, WANT_LAST}},
            {{4, 2, 0}, {WANT_ALL, WANT_ALL, WANT_LAST}},
            {{0, 6, 3}, {WANT_LAST, WANT_ALL, WANT_ALL}},
        },
    .keeps_rows = true,
};

uint32_t scenario_length(const struct scenario *scenario, uint32_t sequence, uint32_t step)
{
    uint32_t length = scenario->inherited[sequence];
    for (uint32_t before = 0; before < step; before++)
        length += scenario->steps[before].tokens[sequence];
    return length;
}

uint32_t scenario_most_rows(const struct scenario *scenario)
{
    uint32_t most = 0;
    for (uint32_t step = 0; step < scenario->step_count; step++) {
        uint32_t rows = 0;
        for (uint32_t sequence = 0; sequence < SEQUENCE_COUNT; sequence++)
            rows += scenario->steps[step].tokens[sequence];
        most = rows > most ? rows : most;
    }
    return most;
}

uint32_t scenario_longest(const struct scenario *scenario)
{
    uint64_t longest = 0;
    for (uint32_t sequence = 0; sequence < SEQUENCE_COUNT; sequence++)
        longest = tenon_max(longest, scenario_length(scenario, sequence, scenario->step_count));
    return (uint32_t)longest;
}

uint32_t scenario_slots(const struct scenario *scenario)
{
    return SEQUENCE_COUNT * (scenario->keeps_rows ? 2 + MOST_KEPT_ROWS : 2);
}

uint32_t scenario_pages(const struct scenario *scenario, uint32_t page_tokens)
{
    return SEQUENCE_COUNT * (uint32_t)tenon_divide_up(scenario_longest(scenario), page_tokens);
}
