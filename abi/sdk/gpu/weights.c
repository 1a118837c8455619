#include "sdk/gpu/weights.h"

#include <string.h>

#include "sdk/checked.h"
#include "sdk/fault.h"
#include "sdk/gpu/formats.h"
#include "sdk/gpu/split.h"
#include "sdk/shape.h"
#include "sdk/types/types.h"

#define ROW_ALIGNMENT 16
#define MOST_COLUMNS (UINT64_C(1) << 21) /* a row of F32 fills half the staging memory */

uint32_t tenon_gpu_format_of(const tenon_type *type)
{
    const tenon_gpu_packing *packing = tenon_gpu_packing_of(type);
    return packing ? packing->format : GPU_F32;
}

static uint32_t row_bytes_of(uint32_t format, uint32_t columns)
{
    if (!GPU_IS_QUANTISED(format))
        return columns * (format == GPU_F32 ? 4 : 2);
    const uint32_t groups = columns / GPU_GROUP;
    const uint32_t end = GPU_SUPERS_AT(format, groups) + groups / GPU_SUPER_GROUPS * GPU_SUPER_BYTES(format);
    return (uint32_t)tenon_round_up(end, ROW_ALIGNMENT);
}

tenon_gpu_layout tenon_gpu_layout_of(const tenon_weight *weight)
{
    const tenon_gpu_packing *packing = tenon_gpu_packing_of(weight->type);
    tenon_gpu_layout layout = {.format = tenon_gpu_format_of(weight->type),
                               .row_count = tenon_shape_rows(&weight->shape)};
    layout.row_bytes = row_bytes_of(layout.format, (uint32_t)tenon_shape_width(&weight->shape));
    layout.codebook_at = tenon_product(layout.row_count, layout.row_bytes);
    if (packing && packing->codebook)
        layout.codebook_bytes = (uint32_t)(packing->codebook->entry_count * packing->codebook->width);
    return layout;
}

tenon_status tenon_gpu_plan_weight(tenon_device *device, const tenon_weight *weight, uint64_t *layout, uint64_t *bytes,
                                   tenon_fault *fault)
{
    (void)device;
    if (tenon_shape_width(&weight->shape) > MOST_COLUMNS || tenon_shape_rows(&weight->shape) > UINT32_MAX)
        return tenon_fail(fault, TENON_ERR_LIMIT, "run the model on the CPU", "%s is %s, which is too large for a GPU",
                          weight->name, tenon_shape_print(&weight->shape).text);
    const tenon_gpu_layout planned = tenon_gpu_layout_of(weight);
    *layout = planned.format;

    /* Shaders read whole words. */
    *bytes = tenon_round_up(tenon_sum(planned.codebook_at, planned.codebook_bytes), sizeof(uint32_t));
    return TENON_OK;
}

/* With the size known to the compiler, each copy is a move or two. */
static inline void put_field(uint8_t *plane, uint32_t index, const void *field, uint32_t bytes)
{
    if (bytes == 2)
        memcpy(plane + 2 * index, field, 2);
    else if (bytes == 4)
        memcpy(plane + 4 * index, field, 4);
    else if (bytes == 16)
        memcpy(plane + 16 * index, field, 16);
    else if (bytes > 0)
        memcpy(plane + bytes * index, field, bytes);
}

static void pack_row(const tenon_type *type, const tenon_gpu_packing *packing, const uint8_t *block, uint32_t groups,
                     uint8_t *row)
{
    const uint32_t format = packing->format;
    uint8_t *highs = row + GPU_HIGH_AT(format, groups);
    uint8_t *scales = row + GPU_SCALES_AT(format, groups);
    uint8_t *supers = row + GPU_SUPERS_AT(format, groups);
    tenon_gpu_group group = {0};
    for (uint32_t at = 0; at < groups; block += type->block_bytes) {
        for (uint32_t index = 0; index < type->block_weights / GPU_GROUP; index++, at++) {
            packing->split(block, index, &group);
            put_field(row, at, group.low, GPU_LOW_BYTES(format));
            put_field(highs, at, group.high, GPU_HIGH_BYTES(format));
            put_field(scales, at, &group.scale, GPU_SCALE_BYTES(format));
        }
        put_field(supers, (at - 1) / GPU_SUPER_GROUPS, &group.super, GPU_SUPER_BYTES(format));
    }
}

void tenon_gpu_pack_rows(const tenon_weight *weight, const void *rows, uint64_t row_count, void *packed)
{
    const tenon_type *type = weight->type;
    const tenon_gpu_packing *packing = tenon_gpu_packing_of(type);
    const uint32_t columns = (uint32_t)tenon_shape_width(&weight->shape);
    const uint64_t stored_bytes = tenon_type_bytes(type, columns);
    if (!packing) {
        type->decode(rows, row_count * (columns / type->block_weights), packed);
    } else if (!packing->split) {
        memcpy(packed, rows, row_count * stored_bytes);
    } else {
        const uint64_t row_bytes = row_bytes_of(packing->format, columns);
        for (uint64_t row = 0; row < row_count; row++)
            pack_row(type, packing, (const uint8_t *)rows + row * stored_bytes, columns / GPU_GROUP,
                     (uint8_t *)packed + row * row_bytes);
    }
}

void tenon_gpu_write_codebook(const tenon_weight *weight, uint8_t *bytes)
{
    const tenon_codebook *book = tenon_gpu_packing_of(weight->type)->codebook;
    for (int entry = 0; entry < book->entry_count; entry++) {
        for (int i = 0; i < book->width; i++) {
            const int level = (int)tenon_codebook_level(book, entry, i);
            *bytes++ = (uint8_t)(book == &tenon_iq1_codebook ? 8 * level + GPU_IQ1_ZERO + 1 : level);
        }
    }
}
