/* Tasks: a segment's nodes, fused into what one GPU kernel does. They are the same for steps of every size. */
#ifndef TENON_SDK_GPU_TASKS_H
#define TENON_SDK_GPU_TASKS_H

#include <tenon/plugin/backend.h>

#include "sdk/backend/flow.h"
#include "sdk/gpu/arguments.h"

#define TENON_NO_TASK UINT32_MAX

enum tenon_gpu_kind {
    TENON_GPU_MAP,
    TENON_GPU_NORM,
    TENON_GPU_PRODUCT,
    TENON_GPU_SORT,
    TENON_GPU_HEADS,
    TENON_GPU_ATTENTION,
    TENON_GPU_MERGE, /* never a task: the second launch of an attention that is split */
    TENON_GPU_GATHER,
    TENON_GPU_ROUTE,
    TENON_GPU_MIX,
    TENON_GPU_CONV,
    TENON_GPU_DELTA,
    TENON_GPU_SHORTLIST
};

/* One matrix of a product, or a norm or weighted sum, and where its result goes. */
struct tenon_gpu_part {
    const tenon_node *node; /* NULL for a norm that only rounds */
    const tenon_operand *residual;
    const tenon_operand *result;
};

struct tenon_gpu_stream {
    const tenon_operand *x;
    const tenon_node *norm;
    const tenon_node *rope;
    const tenon_operand *result; /* NULL on its way to the cache */
    const tenon_shape *shape;
    uint32_t target;
};

typedef struct tenon_gpu_task {
    enum tenon_gpu_kind kind;
    uint32_t position; /* of the node that answers for it */
    uint32_t rows;     /* TENON_ROWS_* */

    struct tenon_gpu_part parts[GPU_MOST_PARTS];
    uint32_t part_count;
    const tenon_node *follower; /* a product's gating, a convolution's activation, or the weights of a routing */

    const tenon_operand *rounded; /* what a norm also gives as bytes */
    uint32_t rounder;             /* the tasks whose workspaces a product reads */
    uint32_t sorter;

    struct tenon_gpu_stream streams[GPU_MOST_STREAMS];
    uint32_t stream_count;
    const tenon_operand *cache;
} tenon_gpu_task;

/* For each node that ends a task, that task; `part_count` and `stream_count` are 0 for the others. */
void tenon_gpu_fuse(const tenon_flow *flow, tenon_gpu_task *by_position);

/* The tasks in their order, in `arena`. */
tenon_status tenon_gpu_list_tasks(const tenon_flow *flow, tenon_arena *arena, tenon_gpu_task **tasks, uint32_t *count,
                                  tenon_fault *fault);

#endif
