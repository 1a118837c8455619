/* One step of a scenario, with its inputs. A token's inputs are the same whichever other sequences are there. */
#ifndef TENON_TESTS_CONFORMANCE_BATCH_H
#define TENON_TESTS_CONFORMANCE_BATCH_H

#include "conformance/graph.h"

#define ROW_SET_COUNT 2
#define EVERY_SEQUENCE UINT32_MAX

struct batch {
    tenon_step step;
    uint32_t sequences[SEQUENCE_COUNT]; /* the scenario's number for each of the step's */
    const void *imports[MOST_OPERANDS];
    bool must_fail;
};

/* With the sequence `only`, or EVERY_SEQUENCE. NULL if that leaves the step empty. */
const struct batch *batch_make(tenon_arena *arena, const struct graph *graph, uint32_t step, uint32_t only);

/* The entries of a state are its slots, or a cache's tokens counted page after page. Gives the `n`th that the step
 * writes for its sequence `s`. False past the last. */
bool batch_written_entry(const struct batch *batch, const tenon_state *state, uint32_t s, uint32_t n, uint64_t *entry);

uint64_t value_row_bytes(const struct value *value);

/* The bytes of the value's rows in this step. */
uint64_t batch_bytes(const struct batch *batch, const struct value *value);

#endif
