#include "operations/attention/cache.h"

#include "operations/operations.h"
#include "sdk/checked.h"
#include "sdk/state.h"

enum { INPUT_CACHE, INPUT_KEYS, INPUT_VALUES };

struct cache cache_describe(const tenon_state *state)
{
    const uint64_t *dims = state->shape.dims;
    return (struct cache){
        .page_bytes = state->unit_bytes,
        .key_bytes = tenon_plain_row_bytes(state->type, dims[1]),
        .value_bytes = tenon_plain_row_bytes(state->type, dims[2]),
        .type = state->type->id,
        .page_tokens = state->page_tokens,
        .heads = (uint32_t)dims[0],
        .key_size = (uint32_t)dims[1],
        .value_size = (uint32_t)dims[2],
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

/* One token's key or value for a head, on its way into a tile. */
struct entry {
    const float *x;
    size_t size;
    size_t slot; /* of the token in its tile */
    bool is_key;
};

static void store_blocks(const struct kernels *kernels, enum level_bits bits, const struct entry *entry, char *square)
{
    const struct level_run levels = entry->is_key ? key_levels(entry->slot) : value_levels(entry->slot, bits);
    for (size_t i = 0; i < entry->size; i += SQUARE_SIDE, square += square_bytes(bits)) {
        uint16_t *scales = (void *)square;
        scales[entry->slot] = kernels->round_block((int8_t *)square + levels.offset, levels.stride, entry->x + i,
                                                   tenon_min(entry->size - i, SQUARE_SIDE), bits);
    }
}

/* `part` is the tile's keys or its values. */
static void store(const struct kernels *kernels, const struct cache *cache, const struct entry *entry, void *part)
{
    const size_t first = entry->is_key ? entry->slot : entry->slot * entry->size;
    const size_t stride = entry->is_key ? TILE_TOKENS : 1;
    if (cache_is_quantised(cache)) {
        store_blocks(kernels, cache_level_bits(cache), entry, part);
    } else if (cache->type == TENON_TYPE_F16) {
        kernels->narrow((uint16_t *)part + first, stride, entry->x, entry->size);
    } else {
        for (size_t i = 0; i < entry->size; i++)
            ((float *)part)[first + i * stride] = entry->x[i];
    }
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
            const size_t slot = token % TILE_TOKENS;
            char *values = cache_values(&cache, sequence_of(rows, run->step->sequence_count, row), head, token);

            if (row == first || slot == 0 || rows->indices[row - 1] + 1 != token) /* a key touches every line */
                prefetch_bytes(cache_keys(&cache, values), cache.key_bytes * TILE_TOKENS);
            store(run->kernels, &cache, &(struct entry){value, cache.value_size, slot, .is_key = false}, values);
            store(run->kernels, &cache, &(struct entry){key, cache.key_size, slot, .is_key = true},
                  cache_keys(&cache, values));
        }
    }
}

const struct operation cache_operations[] = {
    {.standard = TENON_CACHE_WRITE, .run_rows = run_cache_write},
    {0},
};
