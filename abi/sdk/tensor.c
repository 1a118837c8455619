#include "sdk/tensor.h"

#include <string.h>

#include "sdk/checked.h"
#include "sdk/fault.h"
#include "sdk/os/memory.h"
#include "sdk/shape.h"
#include "sdk/types/types.h"

uint64_t tenon_row_bytes(const tenon_tensor *tensor)
{
    return tenon_type_bytes(tensor->type, tenon_shape_width(&tensor->shape));
}

uint64_t tenon_tensor_bytes(const tenon_tensor *tensor)
{
    return tenon_type_bytes(tensor->type, tenon_shape_elements(&tensor->shape));
}

tenon_status tenon_read_rows(const tenon_tensor *tensor, uint64_t first, uint64_t count, void *rows, tenon_fault *fault)
{
    const uint64_t row_count = tenon_shape_rows(&tensor->shape);
    if (first > row_count || count > row_count - first)
        return tenon_fail(fault, TENON_ERR_PLUGIN, TENON_REMEDY_ARCH_PLUGIN, "a recipe reads beyond the tensor %s",
                          tensor->name);
    if (!tensor->data)
        return tensor->make_rows(tensor, first, count, rows, fault);
    const uint64_t row_bytes = tenon_row_bytes(tensor);
    memcpy(rows, (const char *)tensor->data + first * row_bytes, count * row_bytes);
    return TENON_OK;
}

tenon_status tenon_read_floats(const tenon_tensor *tensor, uint64_t first, uint64_t count, float *numbers,
                               tenon_fault *fault)
{
    const uint64_t blocks = count * tenon_shape_width(&tensor->shape) / tensor->type->block_weights;
    if (tensor->data && tenon_sum(first, count) <= tenon_shape_rows(&tensor->shape)) {
        tensor->type->decode((const char *)tensor->data + first * tenon_row_bytes(tensor), blocks, numbers);
        return TENON_OK;
    }
    void *rows = tenon_allocate(count, tenon_row_bytes(tensor));
    if (!rows)
        return tenon_fail_memory(fault, tensor->name);
    const tenon_status status = tenon_read_rows(tensor, first, count, rows, fault);
    if (status == TENON_OK)
        tensor->type->decode(rows, blocks, numbers);
    tenon_free(rows);
    return status;
}
