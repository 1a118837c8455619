/* Each task takes in the nodes that work for it alone. Going backwards, it runs where the last of them stood. */
#include "sdk/gpu/tasks.h"
#include "sdk/gpu/weights.h"
#include "sdk/shape.h"

struct fuser {
    const tenon_flow *flow;
    tenon_gpu_task *tasks;
};

static const tenon_node *node_at(const struct fuser *fuser, uint32_t position)
{
    return fuser->flow->segment->nodes[position];
}

static const tenon_node *absorb(const struct fuser *fuser, uint32_t position)
{
    fuser->tasks[position].position = TENON_NO_NODE;
    return node_at(fuser, position);
}

static bool is_product(enum tenon_standard standard)
{
    return standard == TENON_MATMUL || standard == TENON_EXPERT_MATMUL;
}

static bool are_twins(const struct fuser *fuser, uint32_t gate_at, uint32_t up_at)
{
    const enum tenon_standard standard = tenon_standard_at(fuser->flow, gate_at);
    if (!is_product(standard) || standard != tenon_standard_at(fuser->flow, up_at))
        return false;
    const tenon_operand *const *gate = node_at(fuser, gate_at)->inputs;
    const tenon_operand *const *up = node_at(fuser, up_at)->inputs;
    return gate[0]->index == up[0]->index && tenon_shape_equal(&gate[1]->shape, &up[1]->shape) &&
           tenon_gpu_format_of(gate[1]->type) == tenon_gpu_format_of(up[1]->type) &&
           (standard == TENON_MATMUL || gate[2]->index == up[2]->index);
}

static bool is_gated_product(const struct fuser *fuser, uint32_t position)
{
    const enum tenon_standard standard = tenon_standard_at(fuser->flow, position);
    if (standard != TENON_SWIGLU && standard != TENON_GEGLU && standard != TENON_CLAMPED_SWIGLU)
        return false;
    const tenon_operand *const *inputs = node_at(fuser, position)->inputs;
    return are_twins(fuser, tenon_private_maker(fuser->flow, inputs[0]), tenon_private_maker(fuser->flow, inputs[1]));
}

static struct tenon_gpu_stream trace_stream(const struct fuser *fuser, const tenon_operand *x, const tenon_node *rope,
                                            uint32_t target)
{
    struct tenon_gpu_stream stream = {.x = x, .rope = rope, .shape = &x->shape, .target = target};
    uint32_t maker = tenon_private_maker(fuser->flow, x);
    if (!rope && tenon_standard_at(fuser->flow, maker) == TENON_ROPE &&
        tenon_shape_equal(&node_at(fuser, maker)->output->shape, stream.shape)) {
        stream.rope = absorb(fuser, maker);
        stream.x = stream.rope->inputs[0];
        maker = tenon_private_maker(fuser->flow, stream.x);
    }
    if (tenon_standard_at(fuser->flow, maker) == TENON_RMS_NORM &&
        tenon_shape_width(&node_at(fuser, maker)->output->shape) == tenon_shape_width(stream.shape)) {
        stream.norm = absorb(fuser, maker);
        stream.x = stream.norm->inputs[0];
    }
    return stream;
}

static void form_heads(const struct fuser *fuser, const tenon_node *node, bool writes_cache, tenon_gpu_task *task)
{
    task->part_count = 0;
    if (writes_cache) {
        task->cache = node->inputs[0];
        task->streams[task->stream_count++] = trace_stream(fuser, node->inputs[1], NULL, GPU_TO_KEYS);
        task->streams[task->stream_count++] = trace_stream(fuser, node->inputs[2], NULL, GPU_TO_VALUES);
    } else {
        task->streams[task->stream_count++] = trace_stream(fuser, node->inputs[0], node, GPU_TO_VALUE);
        task->streams[0].result = node->output;
    }
}

static enum tenon_gpu_kind kind_of(enum tenon_standard standard)
{
    static const enum tenon_gpu_kind kinds[TENON_STANDARD_COUNT] = {
        [TENON_LOOKUP] = TENON_GPU_GATHER,       [TENON_TAKE_ROWS] = TENON_GPU_GATHER,
        [TENON_MATMUL] = TENON_GPU_PRODUCT,      [TENON_EXPERT_MATMUL] = TENON_GPU_PRODUCT,
        [TENON_TOP_K] = TENON_GPU_ROUTE,         [TENON_ROUTE_WEIGHTS] = TENON_GPU_ROUTE,
        [TENON_RMS_NORM] = TENON_GPU_NORM,       [TENON_LAYER_NORM] = TENON_GPU_NORM,
        [TENON_ROPE] = TENON_GPU_HEADS,          [TENON_CACHE_WRITE] = TENON_GPU_HEADS,
        [TENON_ATTENTION] = TENON_GPU_ATTENTION, [TENON_WEIGHTED_SUM] = TENON_GPU_MIX,
        [TENON_CAUSAL_CONV] = TENON_GPU_CONV,    [TENON_DELTA_RULE] = TENON_GPU_DELTA,
        [TENON_SHORTLIST] = TENON_GPU_SHORTLIST,
    };
    return kinds[standard]; /* the rest are maps */
}

static bool takes_residual(const struct fuser *fuser, uint32_t position)
{
    const enum tenon_gpu_kind kind = kind_of(tenon_standard_at(fuser->flow, position));
    return kind == TENON_GPU_PRODUCT || kind == TENON_GPU_NORM || kind == TENON_GPU_MIX ||
           is_gated_product(fuser, position);
}

/* For a sum, the maker of the term that can add the other itself: the later one, if both can. */
static uint32_t find_adder(const struct fuser *fuser, uint32_t position, const tenon_operand **residual)
{
    const tenon_operand *const *inputs = node_at(fuser, position)->inputs;
    if (fuser->flow->standards[position] != TENON_ADD || inputs[1]->kind != TENON_OPERAND_VALUE ||
        tenon_shape_elements(&inputs[0]->shape) != tenon_shape_elements(&inputs[1]->shape))
        return TENON_NO_NODE;
    uint32_t adder = TENON_NO_NODE;
    for (uint32_t i = 0; i < 2; i++) {
        const uint32_t maker = tenon_private_maker(fuser->flow, inputs[i]);
        if (takes_residual(fuser, maker) && (adder == TENON_NO_NODE || maker > adder)) {
            adder = maker;
            *residual = inputs[1 - i];
        }
    }
    return adder;
}

/* Only from just before, so that no other node sees its state too early. */
static bool activates_convolution(const struct fuser *fuser, uint32_t position)
{
    return fuser->flow->standards[position] == TENON_SILU && position > 0 &&
           fuser->flow->standards[position - 1] == TENON_CAUSAL_CONV &&
           tenon_private_maker(fuser->flow, node_at(fuser, position)->inputs[0]) == position - 1;
}

static void form_task(const struct fuser *fuser, uint32_t position, tenon_gpu_task *task)
{
    const tenon_node *node = node_at(fuser, position);
    *task = (tenon_gpu_task){.rows = tenon_row_set_of(node),
                             .parts = {{.result = node->output}},
                             .part_count = 1,
                             .rounder = TENON_NO_TASK,
                             .sorter = TENON_NO_TASK};
    const uint32_t adder = find_adder(fuser, position, &task->parts[0].residual);
    if (adder != TENON_NO_NODE) {
        position = adder;
        node = absorb(fuser, position);
    }
    if (is_gated_product(fuser, position)) {
        task->follower = node;
        task->parts[task->part_count++].node = absorb(fuser, tenon_private_maker(fuser->flow, node->inputs[1]));
        position = tenon_private_maker(fuser->flow, node->inputs[0]);
        node = absorb(fuser, position);
    } else if (activates_convolution(fuser, position)) {
        task->follower = node;
        node = absorb(fuser, --position);
    }
    task->position = position;
    task->kind = kind_of(fuser->flow->standards[position]);
    task->parts[0].node = node;
    if (task->kind == TENON_GPU_HEADS)
        form_heads(fuser, node, fuser->flow->standards[position] == TENON_CACHE_WRITE, task);
}

void tenon_gpu_fuse(const tenon_flow *flow, tenon_gpu_task *by_position)
{
    const struct fuser fuser = {flow, by_position};
    for (uint32_t position = flow->segment->node_count; position-- > 0;) {
        if (by_position[position].position != TENON_NO_NODE)
            form_task(&fuser, position, &by_position[position]);
    }
}
