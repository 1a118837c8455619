/* What an operation with a recurrent state sees of one sequence in a step. */
#ifndef TENON_CPU_OPERATIONS_PASSAGE_H
#define TENON_CPU_OPERATIONS_PASSAGE_H

#include "operations/task.h"

struct passage {
    uint32_t first_row;
    uint32_t row_count;
    const float *before; /* NULL for zeros */
    float *after;
    const uint32_t *row_slots; /* from its first row on, or NULL */
    const struct place *state;
};

static inline struct passage passage_of(const struct run *run, const struct task *task, const struct place *state,
                                        uint32_t sequence)
{
    const uint32_t *starts = task_rows(run, task)->starts;
    const uint32_t read_slot = run->step->read_slots[sequence];
    const uint64_t slot_bytes = state->state->unit_bytes;
    return (struct passage){
        .first_row = starts[sequence],
        .row_count = starts[sequence + 1] - starts[sequence],
        .before = read_slot == TENON_NOWHERE ? NULL : (const void *)(state->data + read_slot * slot_bytes),
        .after = (void *)(state->data + run->step->write_slots[sequence] * slot_bytes),
        .row_slots = run->step->row_slots ? run->step->row_slots + starts[sequence] : NULL,
        .state = state,
    };
}

/* Where the state after one of the passage's rows is to be kept, or NULL. */
static inline float *slot_after(const struct passage *passage, size_t row)
{
    if (!passage->row_slots || passage->row_slots[row] == TENON_NOWHERE)
        return NULL;
    return (void *)(passage->state->data + passage->row_slots[row] * passage->state->state->unit_bytes);
}

#endif
