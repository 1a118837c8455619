#include "operations/cache.h"

#include "operations/operations.h"
#include "sdk/state.h"

enum { INPUT_CACHE, INPUT_KEYS, INPUT_VALUES };

struct cache cache_describe(const tenon_state *state)
{
    const uint64_t *dims = state->shape.dims;
    return (struct cache){
        .page_bytes = state->unit_bytes,
        .key_bytes = tenon_plain_row_bytes(state->type, dims[1]),
        .value_bytes = tenon_plain_row_bytes(state->type, dims[2]),
        .element_bytes = state->type->block_bytes,
        .type = state->type->id,
        .page_tokens = state->page_tokens,
        .heads = (uint32_t)dims[0],
        .key_size = (uint32_t)dims[1],
        .value_size = (uint32_t)dims[2],
        .is_f16 = state->type->id == TENON_TYPE_F16,
    };
}

struct cache cache_open(const struct place *place, const tenon_step *step)
{
    struct cache cache = cache_describe(place->state);
    cache.pages = place->data;
    cache.page_tables = step->page_tables + (size_t)place->state->group * step->sequence_count;
    return cache;
}

/* The last sequence that starts at or before the row, since those before it may be empty. */
static uint32_t sequence_of(const tenon_rows *rows, uint32_t sequence_count, uint32_t row)
{
    uint32_t low = 0;
    uint32_t high = sequence_count;
    while (high - low > 1) {
        const uint32_t middle = low + (high - low) / 2;
        if (rows->starts[middle] <= row)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static void store(const struct run *run, const struct cache *cache, void *to, size_t stride, const float *x,
                  size_t count)
{
    if (cache->is_f16) {
        run->kernels->narrow(to, stride, x, count);
        return;
    }
    float *floats = to;
    for (size_t i = 0; i < count; i++)
        floats[i * stride] = x[i];
}

static void run_cache_write(const struct run *run, const struct task *task, uint32_t first, uint32_t count)
{
    const struct cache cache = cache_open(&task->inputs[INPUT_CACHE], run->step);
    const tenon_rows *rows = task_rows(run, task);

    /* A head at a time, since neighbouring keys share every cache line of their tile. */
    for (uint32_t head = 0; head < cache.heads; head++) {
        for (uint32_t row = first; row < first + count; row++) {
            const float *key = (const float *)place_row(&task->inputs[INPUT_KEYS], row) + (size_t)head * cache.key_size;
            const float *value =
                (const float *)place_row(&task->inputs[INPUT_VALUES], row) + (size_t)head * cache.value_size;
            const uint32_t token = rows->indices[row];
            const size_t slot_bytes = token % TILE_TOKENS * cache.element_bytes;
            char *values = cache_values(&cache, sequence_of(rows, run->step->sequence_count, row), head, token);

            store(run, &cache, values + slot_bytes * cache.value_size, 1, value, cache.value_size);
            store(run, &cache, cache_keys(&cache, values) + slot_bytes, TILE_TOKENS, key, cache.key_size);
        }
    }
}

const struct operation cache_operations[] = {
    {.name = "cache_write/1", .takes = {TAKES_STATE, TAKES_FLOATS, TAKES_FLOATS}, .run_rows = run_cache_write},
    {0},
};
