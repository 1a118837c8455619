/* The steps that a case is taken through. */
#ifndef TENON_TESTS_CONFORMANCE_SCENARIO_H
#define TENON_TESTS_CONFORMANCE_SCENARIO_H

#include <stdbool.h>
#include <stdint.h>

#define SEQUENCE_COUNT 3
#define MOST_KEPT_ROWS 4 /* of a sequence in a step */
#define MOST_STEPS 8

enum wanted { WANT_LAST, WANT_NONE, WANT_SOME, WANT_ALL };

struct scenario_step {
    uint32_t tokens[SEQUENCE_COUNT]; /* a sequence with none sits the step out */
    enum wanted wanted[SEQUENCE_COUNT];
};

struct scenario {
    uint32_t step_count;
    struct scenario_step steps[MOST_STEPS];

    /* How many tokens a sequence starts with. They are sequence 0's, from the first step and in the very same pages;
     * such a sequence also starts from the slot which that step wrote. */
    uint32_t inherited[SEQUENCE_COUNT];

    bool keeps_rows; /* its steps have row slots */
};

extern const struct scenario ragged_scenario;  /* from 1 to 21 rows */
extern const struct scenario prompt_scenario;  /* more rows than a tile is likely to have */
extern const struct scenario paged_scenario;   /* prompts and single tokens, across pages */
extern const struct scenario deep_scenario;    /* single tokens after 9,000 */
extern const struct scenario forked_scenario;  /* two heirs of one prompt, for pages of 32 or 64 tokens */
extern const struct scenario guessed_scenario; /* short runs and a long one, with row slots */

/* The tokens that a sequence has before step number `step`. */
uint32_t scenario_length(const struct scenario *scenario, uint32_t sequence, uint32_t step);

uint32_t scenario_most_rows(const struct scenario *scenario);
uint32_t scenario_longest(const struct scenario *scenario);
uint32_t scenario_slots(const struct scenario *scenario);
uint32_t scenario_pages(const struct scenario *scenario, uint32_t page_tokens);

#endif
