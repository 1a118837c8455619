#include "sdk/gpu/states.h"

#include <stdbool.h>
#include <string.h>

#include "sdk/backend/transfer.h"
#include "sdk/checked.h"
#include "sdk/fault.h"
#include "sdk/gpu/weights.h"
#include "sdk/state.h"

#define OCTET 8
#define STEP_BYTES 2

static uint32_t row_bytes_of(uint32_t format, uint64_t size)
{
    if (!GPU_IS_QUANTISED(format))
        return (uint32_t)tenon_round_up(size, OCTET) * (format == GPU_F32 ? 4 : 2);
    return (uint32_t)tenon_round_up(tenon_divide_up(size, GPU_GROUP) * (GPU_LOW_BYTES(format) + STEP_BYTES), OCTET);
}

struct gpu_cache tenon_gpu_cache_of(const tenon_state *state)
{
    const uint64_t *dims = state->shape.dims;
    const uint32_t format = tenon_gpu_format_of(state->type);
    return (struct gpu_cache){.format = format,
                              .page_tokens = state->page_tokens,
                              .heads = (uint32_t)dims[0],
                              .key_size = (uint32_t)dims[1],
                              .value_size = (uint32_t)dims[2],
                              .key_bytes = row_bytes_of(format, dims[1]),
                              .value_bytes = row_bytes_of(format, dims[2])};
}

tenon_status tenon_gpu_plan_state(tenon_device *device, const tenon_state *state, uint64_t *unit_bytes,
                                  tenon_fault *fault)
{
    (void)device;
    const uint32_t id = state->type->id;
    if (state->kind == TENON_STATE_CACHE) {
        if (id != TENON_TYPE_F32 && id != TENON_TYPE_F16 && id != TENON_TYPE_Q8_0 && id != TENON_TYPE_Q4_0)
            return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "use a cache of f32, f16, q8_0 or q4_0",
                              "a GPU cannot keep an attention cache as %s", state->type->name);
        const struct gpu_cache cache = tenon_gpu_cache_of(state);
        *unit_bytes = tenon_product((uint64_t)cache.page_tokens * cache.heads, cache.key_bytes + cache.value_bytes);
    } else if (state->kind == TENON_STATE_RECURRENT && id == TENON_TYPE_F32) {
        *unit_bytes = tenon_plain_unit_bytes(state);
    } else {
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "install a newer backend",
                          "a GPU cannot keep state of kind %u as %s", state->kind, state->type->name);
    }
    if (*unit_bytes > INT32_MAX)
        return tenon_fail(fault, TENON_ERR_LIMIT, "run the model on the CPU",
                          "one page or slot of its state has over 2 GiB");
    return TENON_OK;
}

static void move_nibbles(const tenon_transfer *transfer, size_t in_unit, size_t in_plain)
{
    memset(transfer->to + (transfer->exports ? in_plain : in_unit), 0, GPU_GROUP / 2);
    for (size_t i = 0; i < GPU_GROUP; i++) {
        const size_t unit_nibble = 2 * (in_unit + i / OCTET * 4 + i % 4) + i / 4 % 2;
        const size_t plain_nibble = 2 * (in_plain + i % 16) + i / 16;
        const size_t from = transfer->exports ? unit_nibble : plain_nibble;
        const size_t to = transfer->exports ? plain_nibble : unit_nibble;
        transfer->to[to / 2] |= (uint8_t)((transfer->from[from / 2] >> from % 2 * 4 & 15) << to % 2 * 4);
    }
}

/* Returns where the plain row ends. */
static size_t move_row(const tenon_transfer *transfer, const tenon_type *type, size_t size, size_t in_unit,
                       size_t in_plain)
{
    const size_t plain_bytes = tenon_plain_row_bytes(type, size);
    if (type->block_weights == 1) {
        tenon_transfer_bytes(transfer, in_unit, in_plain, plain_bytes);
        return in_plain + plain_bytes;
    }
    const size_t blocks = plain_bytes / type->block_bytes;
    const size_t level_bytes = type->block_bytes - STEP_BYTES;
    for (size_t block = 0; block < blocks; block++, in_plain += type->block_bytes) {
        tenon_transfer_bytes(transfer, in_unit + blocks * level_bytes + block * STEP_BYTES, in_plain, STEP_BYTES);
        if (type->id == TENON_TYPE_Q8_0)
            tenon_transfer_bytes(transfer, in_unit + block * level_bytes, in_plain + STEP_BYTES, level_bytes);
        else
            move_nibbles(transfer, in_unit + block * level_bytes, in_plain + STEP_BYTES);
    }
    return in_plain;
}

static void move_unit(const tenon_transfer *transfer, const tenon_state *state)
{
    if (state->kind != TENON_STATE_CACHE) {
        tenon_transfer_bytes(transfer, 0, 0, tenon_plain_unit_bytes(state));
        return;
    }
    const struct gpu_cache cache = tenon_gpu_cache_of(state);
    const size_t rows = (size_t)cache.heads * cache.page_tokens;
    const size_t values = rows * cache.key_bytes;
    size_t at = 0;
    for (size_t token = 0; token < cache.page_tokens; token++) {
        for (size_t row = token; row < rows; row += cache.page_tokens)
            at = move_row(transfer, state->type, cache.key_size, row * cache.key_bytes, at);
        for (size_t row = token; row < rows; row += cache.page_tokens)
            at = move_row(transfer, state->type, cache.value_size, values + row * cache.value_bytes, at);
    }
}

void tenon_gpu_export_unit(tenon_device *device, const tenon_state *state, const void *unit, void *plain)
{
    (void)device;
    move_unit(&(tenon_transfer){unit, plain, true}, state);
}

void tenon_gpu_import_unit(tenon_device *device, const tenon_state *state, const void *plain, void *unit)
{
    (void)device;
    memset(unit, 0, state->unit_bytes); /* kernels multiply the padding too */
    move_unit(&(tenon_transfer){plain, unit, false}, state);
}
