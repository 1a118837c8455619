/* One step: a ragged batch, with one contiguous run of rows for each sequence.
 *
 * Token ids and rotary positions are not here. They are inputs of the graph, which is how a token's
 * position can differ from its index in the cache. */
#ifndef TENON_PLUGIN_STEP_H
#define TENON_PLUGIN_STEP_H

#include <tenon/base.h>

/* A graph is symbolic in the size of each set of rows. */
enum {
    TENON_ROWS_TOKENS = 0, /* every token of the step */
    TENON_ROWS_OUTPUTS = 1 /* those whose results are wanted; there may be none */
};

typedef struct tenon_rows {
    uint32_t size;
    uint32_t count;
    const uint32_t *starts;  /* sequence s has rows starts[s] to starts[s + 1], exclusive; maybe none */
    const uint32_t *indices; /* of each row: its token's index in its sequence, rising within a sequence */

    /* Of each row: one more than the last index of its span, such as an image, or than its own. It never falls within a
     * sequence, nor exceeds its length. NULL if no row of the step is in a span. */
    const uint32_t *ends;
} tenon_rows;

/* For a page that a window has left behind, and for a recurrent slot that reads as zeros. */
#define TENON_NOWHERE 0xFFFFFFFFu

typedef struct tenon_step {
    uint32_t size;
    uint32_t sequence_count;
    const tenon_rows *const *rows; /* by TENON_ROWS_* */
    const uint32_t *lengths;       /* of each sequence, once this step is done */

    /* Token i of sequence s lies in page page_tables[group * sequence_count + s][i / page_tokens] of each
     * cache of that group. Several sequences may read one page, so writing a token changes no other token of its
     * page. Beyond a sequence's length a page may hold other tokens, or stale bits, NaN too. */
    const uint32_t *const *page_tables;

    /* A recurrent operation reads one slot and writes another, so a failed step loses nothing. Several sequences
     * may read one slot, and none reads a slot that the step writes. */
    const uint32_t *read_slots;
    const uint32_t *write_slots;

    /* NULL, or for each token row: a further slot that receives the state as it is after that row, or TENON_NOWHERE.
     * No slot is written twice. That is how the rows of wrong guesses are undone. */
    const uint32_t *row_slots;
} tenon_step;

#endif
