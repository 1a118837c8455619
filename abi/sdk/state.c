#include "sdk/state.h"

#include "sdk/checked.h"
#include "sdk/shape.h"

uint64_t tenon_plain_row_bytes(const tenon_type *type, uint64_t size)
{
    return tenon_product(tenon_divide_up(size, type->block_weights), type->block_bytes);
}

uint64_t tenon_plain_token_bytes(const tenon_state *state)
{
    const uint64_t *dims = state->shape.dims;
    const uint64_t key_bytes = tenon_plain_row_bytes(state->type, dims[1]);
    const uint64_t value_bytes = tenon_plain_row_bytes(state->type, dims[2]);
    return tenon_product(dims[0], tenon_sum(key_bytes, value_bytes));
}

uint64_t tenon_plain_unit_bytes(const tenon_state *state)
{
    if (state->kind == TENON_STATE_CACHE)
        return tenon_product(state->page_tokens, tenon_plain_token_bytes(state));
    return tenon_product(tenon_shape_elements(&state->shape), sizeof(float));
}
