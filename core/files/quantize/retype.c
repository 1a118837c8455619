#include "files/quantize/retype.h"

#include "files/quantize/encoders.h"
#include "sdk/checked.h"
#include "sdk/fault.h"
#include "sdk/os/memory.h"
#include "sdk/shape.h"
#include "sdk/tensor.h"
#include "sdk/types/finite.h"

/* Widened at a time: they stay in the second cache. */
#define BATCH_WEIGHTS (UINT64_C(1) << 16)

static tenon_status encode_rows(const tenon_tensor *tensor, uint64_t first, uint64_t count, float *numbers,
                                uint8_t *rows, tenon_fault *fault)
{
    const tenon_type *type = tensor->type;
    const struct column_weights *importance = tensor->parameters;
    const uint64_t width = tenon_shape_width(&tensor->shape);
    TENON_TRY(tenon_read_floats(tensor->inputs[0], first, count, numbers, fault));
    for (uint64_t i = 0; i < count; i++) {
        struct row row = {.numbers = numbers + i * width, .importance = importance->numbers, .length = width};
        if (importance->numbers && !importance->is_shared)
            row.importance += (first + i) / tensor->shape.dims[tensor->shape.rank - 2] * width;
        encoder_for(type)(type, &row, rows + i * tenon_row_bytes(tensor));
    }
    if (!tenon_blocks_are_finite(type, rows, count * width / type->block_weights))
        return tenon_fail(fault, TENON_ERR_LIMIT, "give that tensor the type BF16 or F32 (--tensor-type)",
                          "the tensor %s has numbers that are too large for %s, and would be infinite", tensor->name,
                          type->name);
    return TENON_OK;
}

static tenon_status make_encoded_rows(const tenon_tensor *tensor, uint64_t first, uint64_t count, void *rows,
                                      tenon_fault *fault)
{
    const uint64_t width = tenon_shape_width(&tensor->shape);
    const uint64_t batch_rows = tenon_min(tenon_divide_up(BATCH_WEIGHTS, width), count);
    float *numbers = tenon_reallocate(NULL, tenon_max(batch_rows * width, 1), sizeof *numbers);
    tenon_status status = numbers ? TENON_OK : tenon_fail_memory(fault, tensor->name);
    for (uint64_t done = 0; done < count && status == TENON_OK; done += batch_rows)
        status = encode_rows(tensor, first + done, tenon_min(batch_rows, count - done), numbers,
                             (uint8_t *)rows + done * tenon_row_bytes(tensor), fault);
    tenon_free(numbers);
    return status;
}

static tenon_status make_unpaired_rows(const tenon_tensor *tensor, uint64_t first, uint64_t count, void *rows,
                                       tenon_fault *fault)
{
    TENON_TRY(tenon_read_rows(tensor->inputs[0], first, count, rows, fault));
    unpair_mxfp4(rows, count * tenon_row_bytes(tensor) / tensor->type->block_bytes, rows);
    return TENON_OK;
}

void retype_tensor(tenon_source *source, const tenon_tensor *tensor, const tenon_type *type,
                   struct column_weights importance)
{
    if (type->id == tensor->type->id || tenon_shape_elements(&tensor->shape) == 0)
        return;
    const bool only_unpairs = tensor->type->id == TENON_TYPE_MXFP4_PAIRED && type->id == TENON_TYPE_MXFP4;
    const tenon_tensor retyped = {.size = sizeof retyped,
                                  .name = tensor->name,
                                  .type = type,
                                  .shape = tensor->shape,
                                  .make_rows = only_unpairs ? make_unpaired_rows : make_encoded_rows,
                                  .inputs = &tensor,
                                  .input_count = 1,
                                  .parameters = &importance,
                                  .parameter_bytes = sizeof importance};
    source->api->define_tensor(source, &retyped);
}
