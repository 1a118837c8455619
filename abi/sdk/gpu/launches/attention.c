/* The launches that prepare heads, attend, and merge the splits of an attention. */
#include "sdk/checked.h"
#include "sdk/gpu/launches/kinds.h"
#include "sdk/gpu/states.h"

static void describe_stream(struct describer *d, const struct tenon_gpu_stream *from, struct gpu_stream *stream)
{
    stream->x = reads(d, from->x);
    stream->result = writes(d, from->result);
    stream->target = from->target;
    stream->heads = (uint32_t)tenon_shape_rows(from->shape);
    stream->size = (uint32_t)tenon_shape_width(from->shape);
    if (from->norm) {
        stream->is_normalised = 1;
        stream->weight = reads(d, from->norm->inputs[1]);
        stream->epsilon = setting(from->norm, "epsilon");
    }
    if (from->rope) {
        const tenon_operand *const *inputs = from->rope->inputs;
        stream->positions = reads(d, inputs[1]);
        stream->frequencies = reads(d, inputs[2]);
        stream->axes = reads(d, inputs[3]);
        stream->axis_count = elements_of(inputs[1]);
        stream->pairs = elements_of(inputs[2]);
        stream->is_adjacent = setting(from->rope, "adjacent") != 0;
        stream->magnitude = setting(from->rope, "magnitude");
    }
}

static struct gpu_cache find_cache(struct describer *d, const tenon_operand *state, enum access access)
{
    struct gpu_cache cache = tenon_gpu_cache_of(d->segment->states[state->index]);
    cache.pages = tenon_gpu_state(d, state, access);
    return cache;
}

void tenon_gpu_describe_heads(struct describer *d)
{
    const tenon_gpu_task *task = d->task;
    struct gpu_heads *heads = &tenon_gpu_begin(d, TENON_GPU_HEADS)->heads;
    heads->step = tenon_gpu_step(d, task->cache);
    if (task->cache)
        heads->cache = find_cache(d, task->cache, WRITES);
    heads->stream_count = task->stream_count;
    for (uint32_t i = 0; i < task->stream_count; i++) {
        describe_stream(d, &task->streams[i], &heads->streams[i]);
        heads->head_count += heads->streams[i].heads;
    }
    tenon_gpu_end(d);
}

void tenon_gpu_describe_attention(struct describer *d, const tenon_node *node)
{
    struct gpu_attention *attention = &tenon_gpu_begin(d, TENON_GPU_ATTENTION)->attention;
    attention->step = tenon_gpu_step(d, node->inputs[1]);
    attention->cache = find_cache(d, node->inputs[1], READS);
    attention->queries = reads(d, node->inputs[0]);
    attention->sinks = reads(d, node->inputs[2]);
    attention->result = writes(d, node->output);
    attention->heads = vectors_of(node->inputs[0]);
    attention->causal = (uint32_t)tenon_attribute_of(node, "causal");
    attention->window = (uint32_t)tenon_attribute_of(node, "window");
    attention->scale = setting(node, "scale");

    /* A split of fewer tokens than a page costs more than it saves. */
    const tenon_gpu_traits *traits = &d->program->traits;
    const uint64_t reach = attention->window && attention->causal ? attention->window : d->segment->max_length;
    const uint64_t worthwhile = tenon_divide_up(reach, attention->cache.page_tokens);
    attention->splits = (uint32_t)tenon_max(1, tenon_min(traits->count_splits(traits->device, &d->launch), worthwhile));
    if (attention->splits == 1) {
        tenon_gpu_end(d);
        return;
    }
    const uint64_t partial_bytes = (attention->cache.value_size + 2) * sizeof(float);
    const uint64_t bytes = partial_bytes * d->launch.rows * attention->heads * attention->splits;
    attention->partials = tenon_gpu_workspace(d, d->time, 0, bytes, WRITES);
    const struct gpu_attention split = *attention;
    tenon_gpu_end(d);

    tenon_gpu_begin(d, TENON_GPU_MERGE)->attention = split;
    tenon_gpu_workspace(d, d->time, 0, bytes, READS);
    writes(d, node->output);
    tenon_gpu_end(d);
}
