/* A job's guesses for one round, and what it has learnt of their odds. */
#ifndef TENON_CORE_ENGINE_DRAFTS_GUESSES_H
#define TENON_CORE_ENGINE_DRAFTS_GUESSES_H

#include "engine/drafts/draft.h"

#define ODDS_BUCKETS 5

/* How often a guess was right, given that those before it were. A zeroed one knows nothing. */
struct odds {
    float hits[ODDS_BUCKETS];
    float tries[ODDS_BUCKETS];
};

struct guesses {
    int32_t tokens[1 + MOST_GUESSES]; /* the latest token, and then the guesses */
    uint32_t count;                   /* that the model checks */
    uint32_t kept;                    /* of those, once the round is delivered */

    /* Lookup costs nothing, so it proposes, and learns, even when nothing is checked. */
    uint32_t proposed;
    uint32_t match_length;

    struct odds odds;
    bool has_odds;
};

#endif
