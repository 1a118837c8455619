#include "conformance/record.h"

void record_add(struct record *record, const struct batch *batch, const struct value *value, const char *rows)
{
    const uint32_t *starts = batch->step.rows[value->operand->rows]->starts;
    const uint64_t row_bytes = value_row_bytes(value);
    for (uint32_t s = 0; s < batch->step.sequence_count; s++) {
        tenon_bytes *kept = &record->rows[value->operand->index][batch->sequences[s]];
        insist(tenon_bytes_append(kept, rows + starts[s] * row_bytes, (starts[s + 1] - starts[s]) * row_bytes),
               "out of memory");
    }
}

void record_add_state(struct record *record, uint32_t state, uint32_t sequence, const float *floats, size_t count)
{
    insist(tenon_bytes_append(&record->states[state][sequence], floats, count * sizeof(float)), "out of memory");
}

void record_free(struct record *record)
{
    for (size_t value = 0; value < MOST_OPERANDS; value++) {
        for (size_t sequence = 0; sequence < SEQUENCE_COUNT; sequence++) {
            tenon_bytes_free(&record->rows[value][sequence]);
            tenon_bytes_free(&record->states[value][sequence]);
        }
    }
}
