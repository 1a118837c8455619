#include "state.h"

#include <string.h>

#include "operations/attention/cache.h"
#include "sdk/backend/transfer.h"
#include "sdk/checked.h"
#include "sdk/fault.h"
#include "sdk/state.h"

static tenon_status check_cache(const tenon_state *state, tenon_fault *fault)
{
    const tenon_type *type = state->type;
    if (type->id != TENON_TYPE_F16 && type->id != TENON_TYPE_F32 && type->id != TENON_TYPE_Q8_0 &&
        type->id != TENON_TYPE_Q4_0)
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "use a cache of f32, f16, q8_0 or q4_0",
                          "the CPU cannot keep an attention cache as %s", type->name);
    if (state->page_tokens == 0 || state->page_tokens % TILE_TOKENS != 0)
        return tenon_fail(fault, TENON_ERR_INVALID, "use pages of a multiple of 32 tokens",
                          "a page of the cache has %u tokens", state->page_tokens);
    return TENON_OK;
}

tenon_status state_plan(tenon_device *device, const tenon_state *state, uint64_t *unit_bytes, tenon_fault *fault)
{
    (void)device;
    if (state->kind == TENON_STATE_CACHE)
        TENON_TRY(check_cache(state, fault));
    else if (state->kind != TENON_STATE_RECURRENT || state->type->id != TENON_TYPE_F32)
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "install a newer CPU backend",
                          "the CPU cannot keep state of kind %u as %s", state->kind, state->type->name);
    *unit_bytes = tenon_plain_unit_bytes(state);
    return TENON_OK;
}

/* A run of the plain layout that is a column of a tile. */
static inline void move_column(const tenon_transfer *transfer, size_t in_unit, size_t in_plain, size_t count,
                               size_t element_bytes)
{
    for (size_t i = 0; i < count; i++)
        tenon_transfer_bytes(transfer, in_unit + i * TILE_TOKENS * element_bytes, in_plain + i * element_bytes,
                             element_bytes);
}

/* A row of blocks, each of which lies in a square of its own. */
static void move_blocks(const tenon_transfer *transfer, enum level_bits bits, size_t square, size_t slot,
                        struct level_run levels, size_t in_plain, size_t row_bytes)
{
    const size_t bytes = level_bytes(bits);
    const int flipped = bits == LEVELS_4 ? NIBBLE_SIGNS : 0;
    for (const size_t end = in_plain + row_bytes; in_plain < end; square += square_bytes(bits)) {
        tenon_transfer_bytes(transfer, square + slot * sizeof(uint16_t), in_plain, sizeof(uint16_t));
        in_plain += sizeof(uint16_t);
        for (size_t i = 0; i < bytes; i++, in_plain++) {
            const size_t in_unit = square + levels.offset + i * levels.stride;
            const unsigned char byte = transfer->from[transfer->exports ? in_unit : in_plain];
            transfer->to[transfer->exports ? in_plain : in_unit] = (unsigned char)(byte ^ flipped);
        }
    }
}

static void move_key(const tenon_transfer *transfer, const struct cache *cache, size_t keys, size_t slot,
                     size_t in_plain)
{
    if (cache_is_quantised(cache))
        move_blocks(transfer, cache_level_bits(cache), keys, slot, key_levels(slot), in_plain, cache->key_bytes);
    else if (cache->type == TENON_TYPE_F16)
        move_column(transfer, keys + slot * sizeof(uint16_t), in_plain, cache->key_size, sizeof(uint16_t));
    else
        move_column(transfer, keys + slot * sizeof(float), in_plain, cache->key_size, sizeof(float));
}

static void move_value(const tenon_transfer *transfer, const struct cache *cache, size_t values, size_t slot,
                       size_t in_plain)
{
    const enum level_bits bits = cache_level_bits(cache);
    if (cache_is_quantised(cache))
        move_blocks(transfer, bits, values, slot, value_levels(slot, bits), in_plain, cache->value_bytes);
    else
        tenon_transfer_bytes(transfer, values + slot * cache->value_bytes, in_plain, cache->value_bytes);
}

static void move_page(const tenon_transfer *transfer, const tenon_state *state)
{
    const struct cache cache = cache_describe(state);
    const size_t token_bytes = tenon_plain_token_bytes(state);
    for (uint32_t head = 0; head < cache.heads; head++) {
        for (uint32_t token = 0; token < cache.page_tokens; token++) {
            const size_t values = cache_tile_offset(&cache, head, token);
            const size_t keys = values + cache.value_bytes * TILE_TOKENS;
            const size_t plain_keys = token * token_bytes;
            const size_t plain_values = plain_keys + cache.heads * cache.key_bytes;
            move_key(transfer, &cache, keys, token % TILE_TOKENS, plain_keys + head * cache.key_bytes);
            move_value(transfer, &cache, values, token % TILE_TOKENS, plain_values + head * cache.value_bytes);
        }
    }
}

/* The delta rule keeps each head's matrix as strips of columns, one after another. */
static void move_strips(const tenon_transfer *transfer, size_t heads, size_t depth, size_t columns)
{
    size_t in_unit = 0;
    for (size_t head = 0; head < heads; head++) {
        for (size_t column = 0; column < columns; column += DELTA_STRIP) {
            const size_t bytes = tenon_min(columns - column, DELTA_STRIP) * sizeof(float);
            for (size_t row = 0; row < depth; row++, in_unit += bytes)
                tenon_transfer_bytes(transfer, in_unit, ((head * depth + row) * columns + column) * sizeof(float),
                                     bytes);
        }
    }
}

static void move_unit(const tenon_transfer *transfer, const tenon_state *state)
{
    const uint64_t *dims = state->shape.dims;
    if (state->kind == TENON_STATE_CACHE)
        move_page(transfer, state);
    else if (state->op && strcmp(state->op, "delta_rule/1") == 0)
        move_strips(transfer, dims[0], dims[1], dims[2]);
    else if (tenon_plain_unit_bytes(state) > 0)
        tenon_transfer_bytes(transfer, 0, 0, tenon_plain_unit_bytes(state));
}

void state_export_unit(tenon_device *device, const tenon_state *state, const void *unit, void *plain)
{
    (void)device;
    move_unit(&(tenon_transfer){.from = unit, .to = plain, .exports = true}, state);
}

void state_import_unit(tenon_device *device, const tenon_state *state, const void *plain, void *unit)
{
    (void)device;
    move_unit(&(tenon_transfer){.from = plain, .to = unit}, state);
}
