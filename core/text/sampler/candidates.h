/* The tokens that may still be chosen. They stay in the order of their ids, so a seed survives rounding noise. */
#ifndef TENON_CORE_TEXT_SAMPLER_CANDIDATES_H
#define TENON_CORE_TEXT_SAMPLER_CANDIDATES_H

#include <stddef.h>

#include "text/sampler/blocks.h"
#include "text/sampler/ranking.h"
#include "text/sampler/shortlist.h"

/* Arrays of whole blocks. Until top-k has gathered a few, every token has a place, which is its id. */
struct candidates {
    uint32_t logit_count;
    size_t block_count;
    float *logits; /* minus infinity for a token that is forbidden */
    float *peaks;  /* the best logit of each block */
    float best;

    bool is_gathered;
    int32_t *gathered_ids;

    float *weights; /* probabilities as fractions of the best one; 0 for a token that is dropped */
    float *sums;    /* of each block. Where it is 0, the weights mean nothing */

    struct ranking ranking; /* room to work in */
};

/* Fills in zeroed candidates, which need candidates_free() either way. `top_k` is 0 for all. False if memory is
 * short. */
bool candidates_allocate(struct candidates *candidates, uint32_t logit_count, uint32_t top_k);

void candidates_free(struct candidates *candidates);

/* Starts afresh. The caller may then change the logits, and goes on with candidates_find_peaks(). */
void candidates_load(struct candidates *candidates, const float *logits, const uint64_t *allowed);

void candidates_find_peaks(struct candidates *candidates);

/* Of equal logits, those with the lower ids stay. */
void candidates_keep_top_k(struct candidates *candidates, uint32_t top_k);

/* Leaves the candidates as candidates_keep_top_k() would have, from the row that the shortlist was made of. */
void candidates_load_shortlist(struct candidates *candidates, const struct shortlist *shortlist, uint32_t top_k);

static inline int32_t candidates_id(const struct candidates *candidates, uint32_t place)
{
    return candidates->is_gathered ? candidates->gathered_ids[place] : (int32_t)place;
}

#endif
