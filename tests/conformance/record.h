/* What a graph exported on its way through a scenario. */
#ifndef TENON_TESTS_CONFORMANCE_RECORD_H
#define TENON_TESTS_CONFORMANCE_RECORD_H

#include "conformance/batch.h"
#include "sdk/bytes.h"

/* A zeroed one is empty. */
struct record {
    tenon_bytes rows[MOST_OPERANDS][SEQUENCE_COUNT]; /* by value */

    /* By state, as floats: each token that was written, or the slot after each step. */
    tenon_bytes states[MOST_OPERANDS][SEQUENCE_COUNT];
};

void record_add(struct record *record, const struct batch *batch, const struct value *value, const char *rows);
void record_add_state(struct record *record, uint32_t state, uint32_t sequence, const float *floats, size_t count);
void record_free(struct record *record);

#endif
