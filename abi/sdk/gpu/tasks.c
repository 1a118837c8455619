/* Putting tasks in order. One that can share a launch with an earlier one joins it, and products get their inputs
 * rounded and sorted once. */
#include "sdk/gpu/tasks.h"

#include "sdk/fault.h"
#include "sdk/gpu/weights.h"
#include "sdk/shape.h"

/* How far back a task looks for company: about a layer. */
#define REACH 32

/* A product may bring a rounding and a sorting. */
#define MOST_TASKS_OF_A_NODE 3

struct lister {
    const tenon_flow *flow;
    tenon_gpu_task *tasks;
    uint32_t count;
    uint32_t *ready_from; /* by value: the first task that may read it */
};

typedef bool matcher(const struct lister *lister, uint32_t index, const tenon_gpu_task *task);

static uint32_t look_back(const struct lister *lister, const tenon_gpu_task *task, matcher *matches)
{
    for (uint32_t index = lister->count; index-- > 0 && lister->count - index <= REACH;) {
        if (matches(lister, index, task))
            return index;
    }
    return TENON_NO_TASK;
}

static bool is_ready(const struct lister *lister, const tenon_operand *value, uint32_t index)
{
    return !value || lister->ready_from[value->index] <= index;
}

static void note_results(const struct lister *lister, const tenon_gpu_task *task, uint32_t index)
{
    for (uint32_t i = 0; i < task->part_count; i++) {
        if (task->parts[i].result)
            lister->ready_from[task->parts[i].result->index] = index + 1;
    }
    for (uint32_t i = 0; i < task->stream_count; i++) {
        if (task->streams[i].result)
            lister->ready_from[task->streams[i].result->index] = index + 1;
    }
}

static uint32_t append(struct lister *lister, const tenon_gpu_task *task)
{
    lister->tasks[lister->count] = *task;
    return lister->count++;
}

static const tenon_operand *const *inputs_of(const tenon_gpu_task *task)
{
    return task->parts[0].node->inputs;
}

static bool is_routed(const struct lister *lister, const tenon_gpu_task *product)
{
    return lister->flow->standards[product->position] == TENON_EXPERT_MATMUL;
}

static bool are_same_vectors(const tenon_operand *a, const tenon_operand *b)
{
    return a && a->index == b->index && tenon_shape_width(&a->shape) == tenon_shape_width(&b->shape);
}

static bool have_same_routes(const tenon_gpu_task *a, const tenon_gpu_task *b)
{
    return inputs_of(a)[2]->index == inputs_of(b)[2]->index &&
           inputs_of(a)[1]->shape.dims[0] == inputs_of(b)[1]->shape.dims[0];
}

static bool takes_product(const struct lister *lister, uint32_t index, const tenon_gpu_task *task)
{
    const tenon_gpu_task *host = &lister->tasks[index];
    return host->kind == TENON_GPU_PRODUCT && !host->follower && !task->follower && host->part_count < GPU_MOST_PARTS &&
           are_same_vectors(inputs_of(host)[0], inputs_of(task)[0]) &&
           tenon_gpu_format_of(inputs_of(host)[1]->type) == tenon_gpu_format_of(inputs_of(task)[1]->type) &&
           is_routed(lister, host) == is_routed(lister, task) &&
           (!is_routed(lister, task) || have_same_routes(host, task)) &&
           is_ready(lister, task->parts[0].residual, index);
}

static bool can_round_input(const struct lister *lister, uint32_t index, const tenon_gpu_task *task)
{
    const tenon_gpu_task *norm = &lister->tasks[index];
    const tenon_operand *x = inputs_of(task)[0];
    if (norm->kind != TENON_GPU_NORM)
        return false;
    if (norm->rounded)
        return are_same_vectors(norm->rounded, x);
    return norm->parts[0].result->index == x->index &&
           tenon_shape_width(&inputs_of(norm)[0]->shape) == tenon_shape_width(&x->shape);
}

static bool sorts_routes(const struct lister *lister, uint32_t index, const tenon_gpu_task *task)
{
    return lister->tasks[index].kind == TENON_GPU_SORT && have_same_routes(&lister->tasks[index], task);
}

static uint32_t place_product(struct lister *lister, tenon_gpu_task *task)
{
    const uint32_t host = look_back(lister, task, takes_product);
    if (host != TENON_NO_TASK) {
        lister->tasks[host].parts[lister->tasks[host].part_count++] = task->parts[0];
        return host;
    }
    tenon_gpu_task helper = {.kind = TENON_GPU_NORM, .position = task->position, .rows = task->rows};
    if (GPU_IS_QUANTISED(tenon_gpu_format_of(inputs_of(task)[1]->type))) {
        task->rounder = look_back(lister, task, can_round_input);
        if (task->rounder == TENON_NO_TASK)
            task->rounder = append(lister, &helper);
        lister->tasks[task->rounder].rounded = inputs_of(task)[0];
    }
    if (is_routed(lister, task)) {
        helper.kind = TENON_GPU_SORT;
        helper.parts[0].node = task->parts[0].node;
        task->sorter = look_back(lister, task, sorts_routes);
        if (task->sorter == TENON_NO_TASK)
            task->sorter = append(lister, &helper);
    }
    return append(lister, task);
}

/* Only the task just before will do, since another might read the cache. */
static uint32_t place_heads(struct lister *lister, const tenon_gpu_task *task)
{
    const uint32_t last = lister->count - 1;
    tenon_gpu_task *host = lister->count > 0 ? &lister->tasks[last] : NULL;
    bool fits = host && host->kind == TENON_GPU_HEADS && host->rows == task->rows &&
                host->stream_count + task->stream_count <= GPU_MOST_STREAMS;
    for (uint32_t i = 0; fits && i < task->stream_count; i++)
        fits = is_ready(lister, task->streams[i].x, last);
    if (!fits)
        return append(lister, task);
    for (uint32_t i = 0; i < task->stream_count; i++)
        host->streams[host->stream_count++] = task->streams[i];
    host->cache = host->cache ? host->cache : task->cache;
    return last;
}

static bool chooses_for(const struct lister *lister, uint32_t index, const tenon_gpu_task *task)
{
    const tenon_gpu_task *host = &lister->tasks[index];
    return lister->flow->standards[host->position] == TENON_TOP_K && !host->follower &&
           lister->flow->standards[task->position] == TENON_ROUTE_WEIGHTS &&
           inputs_of(host)[0]->index == inputs_of(task)[0]->index &&
           host->parts[0].result->index == inputs_of(task)[1]->index;
}

static uint32_t place_route(struct lister *lister, const tenon_gpu_task *task)
{
    const uint32_t host = look_back(lister, task, chooses_for);
    if (host == TENON_NO_TASK)
        return append(lister, task);
    lister->tasks[host].follower = task->parts[0].node;
    return host;
}

static uint32_t place(struct lister *lister, tenon_gpu_task *task)
{
    switch (task->kind) {
    case TENON_GPU_PRODUCT:
        return place_product(lister, task);
    case TENON_GPU_HEADS:
        return place_heads(lister, task);
    case TENON_GPU_ROUTE:
        return place_route(lister, task);
    default:
        return append(lister, task);
    }
}

tenon_status tenon_gpu_list_tasks(const tenon_flow *flow, tenon_arena *arena, tenon_gpu_task **tasks, uint32_t *count,
                                  tenon_fault *fault)
{
    const tenon_segment *segment = flow->segment;
    tenon_arena passing = {0};
    tenon_gpu_task *fused = tenon_arena_allocate(&passing, segment->node_count, sizeof *fused);
    struct lister lister = {
        .flow = flow,
        .tasks = tenon_arena_allocate(&passing, (uint64_t)segment->node_count * MOST_TASKS_OF_A_NODE, sizeof *fused),
        .ready_from = tenon_arena_allocate(&passing, segment->value_count, sizeof *lister.ready_from)};
    *tasks = NULL;
    if (fused && lister.tasks && lister.ready_from) {
        tenon_gpu_fuse(flow, fused);
        for (tenon_gpu_task *task = fused; task < fused + segment->node_count; task++) {
            if (task->part_count + task->stream_count > 0)
                note_results(&lister, task, place(&lister, task));
        }
        *tasks = tenon_arena_copy(arena, lister.tasks, lister.count * sizeof *fused);
        *count = lister.count;
    }
    tenon_arena_free(&passing);
    return *tasks ? TENON_OK : tenon_fail_memory(fault, "compiling the graph");
}
