#include "weights.h"

#include "operations/operations.h"
#include "operations/products.h"
#include "sdk/checked.h"
#include "sdk/fault.h"
#include "sdk/shape.h"
#include "sdk/types/types.h"

#define WIDEST_SCALAR 8u

/* Whether every use has this role, and has the weight as input `position`. A node doesn't say which of its inputs
 * a weight is, but in a lookup or a product no other has the same shape. */
static bool is_only_used_as(const tenon_weight *weight, enum role role, uint32_t position)
{
    for (uint32_t i = 0; i < weight->use_count; i++) {
        const tenon_node *use = weight->uses[i];
        const struct operation *operation = operation_for(use);
        if (!operation || operation->role != role || !tenon_shape_equal(&use->inputs[position]->shape, &weight->shape))
            return false;
    }
    return weight->use_count > 0;
}

/* A decoder reads from any address. Other code may take a block for a struct of scalars. */
static bool can_borrow(const tenon_weight *weight)
{
    uint32_t alignment = WIDEST_SCALAR;
    while (weight->type->block_bytes % alignment != 0)
        alignment /= 2;
    return weight->mapped && ((uintptr_t)weight->mapped % alignment == 0 || is_only_used_as(weight, ROLE_LOOKUP, 0));
}

char *weight_data(const tenon_weight *weight)
{
    return weight->buffer ? weight->buffer->data + weight->offset : (char *)weight->mapped;
}

struct matrix weight_as_matrix(const tenon_device *device, const tenon_weight *weight, const tenon_shape *shape)
{
    const bool is_stack = shape->rank > 2;
    return (struct matrix){
        .type = weight->type,
        .experts = is_stack ? (uint32_t)shape->dims[0] : 1,
        .outputs = (uint32_t)shape->dims[is_stack ? 1 : 0],
        .inputs = (uint32_t)tenon_shape_width(shape),
        .layout = (uint32_t)weight->layout,
        .isa = device->isa,
        .data = weight_data(weight),
    };
}

tenon_status weight_plan(tenon_device *device, const tenon_weight *weight, uint64_t *layout, uint64_t *bytes,
                         tenon_fault *fault)
{
    (void)fault;
    *layout = MATRIX_AS_STORED;
    *bytes = can_borrow(weight) ? 0 : tenon_type_bytes(weight->type, tenon_shape_elements(&weight->shape));
    if (!is_only_used_as(weight, ROLE_PRODUCT, 1))
        return TENON_OK;

    struct matrix matrix = weight_as_matrix(device, weight, &weight->shape);
    matrix.layout = matrix_choose_layout(&matrix);
    if (matrix.layout != MATRIX_AS_STORED) {
        *layout = matrix.layout;
        *bytes = matrix_bytes(&matrix);
    }
    return TENON_OK;
}

tenon_status weight_load(tenon_device *device, const tenon_weight *weight, uint64_t first_row, uint64_t row_count,
                         const void *rows, tenon_fault *fault)
{
    if (weight->layout == MATRIX_AS_STORED) {
        const uint64_t row_bytes = tenon_type_bytes(weight->type, tenon_shape_width(&weight->shape));
        return buffer_write(device, weight->buffer, tenon_sum(weight->offset, tenon_product(first_row, row_bytes)),
                            rows, tenon_product(row_count, row_bytes), fault);
    }

    const struct matrix matrix = weight_as_matrix(device, weight, &weight->shape);
    TENON_TRY(buffer_check(weight->buffer, weight->offset, matrix_bytes(&matrix), fault));
    matrix_pack(device->team, &matrix, first_row, row_count, rows, weight_data(weight));
    return TENON_OK;
}
