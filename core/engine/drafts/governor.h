/* Deciding how many guesses pay, from the times and the odds that were measured. It changes no answer. */
#ifndef TENON_CORE_ENGINE_DRAFTS_GOVERNOR_H
#define TENON_CORE_ENGINE_DRAFTS_GOVERNOR_H

#include "engine/drafts/guesses.h"

/* Steps with more rows are taken to cost in proportion. */
#define TIMED_ROWS 64

/* A zeroed one has measured nothing. */
struct governor {
    double step_seconds[TIMED_ROWS + 1]; /* by rows; 0 where none was timed */
    double guess_seconds;                /* of one step of the draft */
    double credit;                       /* seconds that may be lost on finding out whether guessing pays again */
};

/* The round as it is planned so far. */
struct outlook {
    uint32_t rows;
    double tokens;  /* that it is expected to give */
    uint32_t depth; /* the draft's steps */
};

/* How many of up to `most` guesses to add for one job. Adds them to the outlook. */
uint32_t governor_choose(const struct governor *governor, const struct guesses *guesses, uint32_t most,
                         struct outlook *outlook);

/* Whether the draft's steps take so long that good guesses would not pay. */
bool governor_finds_draft_too_slow(const struct governor *governor);

void governor_time_draft(struct governor *governor, double seconds);

struct round_times {
    uint32_t writers;
    uint32_t rows;
    uint32_t depth;
    double step_seconds; /* 0 if the step held prompts too */
    double guess_seconds;
    double catching_up_seconds;
};

/* `accepted` counts the round's right guesses. */
void governor_learn(struct governor *governor, const struct round_times *times, uint32_t accepted);

/* Notes whether the guess at `place`, from 0, was right. */
void odds_learn(struct guesses *guesses, uint32_t place, bool was_right);

#endif
