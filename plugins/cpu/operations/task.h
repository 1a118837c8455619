/* A task: a node, or several fused ones, with its attributes read and its operands resolved to addresses. */
#ifndef TENON_CPU_OPERATIONS_TASK_H
#define TENON_CPU_OPERATIONS_TASK_H

#include <stdatomic.h>

#include <tenon/plugin/segment.h>

#include "kernels/kernels.h"
#include "sdk/backend/standard.h"
#include "team.h"

#define MOST_KERNEL_INPUTS 64
#define MOST_OUTPUTS 4
#define WORKSPACE_ALIGNMENT 64

/* An operand of a task. A zeroed one is absent. */
struct place {
    uint32_t kind; /* TENON_OPERAND_* */
    uint32_t index;
    uint32_t row_set;
    tenon_shape shape;
    size_t width;     /* of one vector */
    size_t vectors;   /* in one row */
    size_t row_bytes; /* 0 unless it is a value, so that every row sees the same weight */
    size_t start;     /* bytes into each row, if it is a slice that is read where it lies */
    const tenon_type *type;
    const tenon_state *state;
    char *data; /* NULL while planning */
};

static inline void *place_row(const struct place *place, size_t row)
{
    return place->data + row * place->row_bytes + place->start;
}

static inline size_t place_elements(const struct place *place)
{
    return place->vectors * place->width;
}

struct task {
    const struct operation *operation;
    const tenon_node *node; /* the first, if several were fused */
    uint32_t row_set;
    double attributes[TENON_MOST_STANDARD_ATTRIBUTES]; /* in the order of <sdk/backend/standard.h> */

    struct place *inputs;
    uint32_t input_count;
    struct place outputs[MOST_OUTPUTS];
    uint32_t output_count;
    const struct place *overwritable; /* an input that the first output may replace, or NULL */

    struct products *products; /* of a matrix product */
    bool ends_in_silu;         /* of a convolution */

    /* Scratch for the length of the task. */
    uint64_t workspace_bytes;
    uint64_t workspace_offset;
    char *workspace;
};

/* The first id of a step that lay outside its table. */
struct stray_id {
    atomic_bool found;
    const struct task *task;
    int64_t id;
    uint64_t bound;
};

/* What the tasks of one step share. */
struct run {
    const tenon_step *step;
    const struct kernels *kernels;
    struct stray_id *stray;
};

/* Whether `id` is from 0 to `bound`, exclusive. If not the step will fail, and the task must merely do no harm. */
static inline bool run_check_id(const struct run *run, const struct task *task, int64_t id, uint64_t bound)
{
    if (id >= 0 && (uint64_t)id < bound)
        return true;
    if (!atomic_exchange(&run->stray->found, true)) {
        run->stray->task = task;
        run->stray->id = id;
        run->stray->bound = bound;
    }
    return false;
}

/* How an operation takes part in fusions. */
enum role {
    ROLE_NONE,
    ROLE_LOOKUP,
    ROLE_PRODUCT,
    ROLE_GATING,
    ROLE_ADD,
    ROLE_ROPE,
    ROLE_SLICE,
    ROLE_CONV,
    ROLE_SILU,
    ROLE_DELTA
};

struct operation {
    enum tenon_standard standard;
    enum role role;
    enum activation_kind activation;
    bool in_place; /* the result may replace the first input */

    /* One of these two is set. The first reads and writes those rows of its values alone, so that a worker can take
     * them through a chain of tasks without waiting. Every worker calls the second, between two barriers. */
    void (*run_rows)(const struct run *run, const struct task *task, uint32_t first, uint32_t count);
    void (*run_team)(const struct run *run, const struct task *task, const struct worker *worker);

    /* For run_team, or NULL. Saturates. */
    uint64_t (*workspace_bytes)(const struct task *task, const tenon_segment *segment, uint32_t worker_count);
};

static inline const tenon_rows *task_rows(const struct run *run, const struct task *task)
{
    return run->step->rows[task->row_set];
}

/* A worker's own part of a workspace that is shared out evenly. */
static inline void *task_room(const struct task *task, const struct worker *worker)
{
    return task->workspace + task->workspace_bytes / worker->count * worker->index;
}

#endif
