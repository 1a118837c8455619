#include "engine/saved/format.h"

#include <string.h>

#include "sdk/checked.h"
#include "sdk/checksum.h"
#include "sdk/state.h"

_Static_assert(sizeof(struct saved_header) == 48 && sizeof(struct saved_stretch) == 8, "the format has no padding");

static uint64_t layout_digest(const tenon_context *context)
{
    uint64_t digest = 0;
    for (uint32_t i = 0; i < context->state_count; i++) {
        const tenon_state *state = units_state(context, i);
        if (!state)
            continue;
        const uint32_t kind_and_window[] = {state->kind, state->window};
        digest = tenon_checksum(kind_and_window, sizeof kind_and_window, digest);
        digest = tenon_checksum(state->shape.dims, state->shape.rank * sizeof *state->shape.dims, digest);
    }
    return digest;
}

struct saved_header saved_header_for(const tenon_context *context)
{
    struct saved_header header = {.version = SAVED_VERSION,
                                  .model_digest = model_digest(context->model),
                                  .kv_type = context->plan.capacity.kv_type->id,
                                  .layout_digest = layout_digest(context)};
    memcpy(header.magic, SAVED_MAGIC, sizeof header.magic);
    return header;
}

uint32_t saved_first_token(const tenon_state *state, uint32_t start, uint32_t end)
{
    return (uint32_t)tenon_max(start, first_visible_token(end, state->window));
}

uint64_t saved_stretch_bytes(const tenon_context *context, uint32_t start, uint32_t end)
{
    uint64_t bytes = sizeof(struct saved_stretch) + (end - start) * sizeof(int32_t);
    for (uint32_t i = 0; i < context->state_count; i++) {
        const tenon_state *state = units_state(context, i);
        if (state && state->kind == TENON_STATE_CACHE)
            bytes += (end - saved_first_token(state, start, end)) * tenon_plain_token_bytes(state);
        else if (state)
            bytes += tenon_plain_unit_bytes(state);
    }
    return bytes;
}
