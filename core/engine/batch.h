/* One step's share of the runs that are being evaluated. All its room is taken with the context. */
#ifndef TENON_CORE_ENGINE_BATCH_H
#define TENON_CORE_ENGINE_BATCH_H

#include <tenon/sequence.h>

#include "graph/executor.h"
#include "state/sequences.h"

struct batch {
    tenon_arena arena;
    const struct capacity *capacity;
    struct sequences *sequences;
    uint32_t position_axes;
    uint32_t output; /* that runs receive */
    uint32_t row_width;

    /* If not NULL, receives the step's rows of one more output. */
    float *extra_rows;
    uint32_t extra_output;

    struct step_work work;
    tenon_step step;
    tenon_rows rows[ROW_SET_COUNT];
    const tenon_rows *row_sets[ROW_SET_COUNT];

    /* What the structs above point to. */
    uint32_t *starts[ROW_SET_COUNT];
    uint32_t *indices[ROW_SET_COUNT];
    int32_t *inputs[FIRST_FEED];
    int32_t *ids; /* as the runs have them; the graph gets 0 for an image's */
    uint32_t *lengths;
    uint32_t *read_slots;
    uint32_t *write_slots;
    uint32_t *row_slots;
    const uint32_t **page_tables;
    struct logit_read *reads;
    struct sequence **members;
};

/* `batch` starts zeroed, must not move, and needs batch_free() either way. Keeps `plan` and `sequences`. */
tenon_status batch_create(struct batch *batch, const struct graph *graph, const struct plan *plan, enum pass pass,
                          struct sequences *sequences, tenon_fault *fault);

void batch_free(struct batch *batch);

/* From now on runs receive the rows of this output, which its pass computes. */
void batch_choose_output(struct batch *batch, const struct graph *graph, uint32_t output);

/* Moves as much as fits from the front of each run into the batch, and begins a step in its sequence.
 * False if the runs are empty; otherwise one of the next two follows. */
bool batch_fill(struct batch *batch, tenon_run *runs, uint32_t run_count);
void batch_commit(struct batch *batch);
void batch_abandon(struct batch *batch);

#endif
