/* The best few of a row of logits, which is all that most samplers need. */
#ifndef TENON_CORE_TEXT_SAMPLER_SHORTLIST_H
#define TENON_CORE_TEXT_SAMPLER_SHORTLIST_H

#define SHORTLIST_LENGTH 64

/* A row of shortlist/1 (docs/ops.md): the highest first, and the lower id on a tie. */
struct shortlist {
    float logits[SHORTLIST_LENGTH];
    float ids[SHORTLIST_LENGTH];
};

#endif
