#include "sdk/gpu/staging.h"

#include <string.h>

#include "sdk/checked.h"
#include "sdk/fault.h"
#include "sdk/gpu/weights.h"
#include "sdk/shape.h"
#include "sdk/types/types.h"

#define ALIGNMENT 256

static void hand_over(tenon_staging *staging, uint32_t half)
{
    struct tenon_staged_reads *reads = &staging->reads[half];
    for (const struct tenon_staged_read *read = reads->list; read < reads->list + reads->count; read++)
        memcpy(read->to, staging->memory + read->at, read->bytes);
    reads->count = 0;
}

/* For no more than a half. */
static tenon_status take_room(tenon_staging *staging, uint64_t bytes, uint64_t *at, tenon_fault *fault)
{
    if (staging->used + bytes > TENON_STAGING_HALF_BYTES ||
        staging->reads[staging->half].count == TENON_STAGING_READS) {
        TENON_TRY(staging->turn(staging->device, staging->half, fault));
        staging->half = 1 - staging->half;
        staging->used = 0;
        hand_over(staging, staging->half);
    }
    *at = staging->half * TENON_STAGING_HALF_BYTES + staging->used;
    staging->used += tenon_round_up(bytes, ALIGNMENT);
    return TENON_OK;
}

tenon_status tenon_staging_write(tenon_staging *staging, tenon_buffer *buffer, uint64_t offset, const void *from,
                                 uint64_t bytes, tenon_fault *fault)
{
    for (uint64_t done = 0, at = 0; done < bytes; done += TENON_STAGING_HALF_BYTES) {
        const uint64_t piece = tenon_min(bytes - done, TENON_STAGING_HALF_BYTES);
        TENON_TRY(take_room(staging, piece, &at, fault));
        memcpy(staging->memory + at, (const char *)from + done, piece);
        TENON_TRY(staging->transfer(staging->device, TENON_TO_DEVICE, buffer, offset + done, at, piece, fault));
    }
    return TENON_OK;
}

tenon_status tenon_staging_read(tenon_staging *staging, tenon_buffer *buffer, uint64_t offset, void *to, uint64_t bytes,
                                tenon_fault *fault)
{
    for (uint64_t done = 0, at = 0; done < bytes; done += TENON_STAGING_HALF_BYTES) {
        const uint64_t piece = tenon_min(bytes - done, TENON_STAGING_HALF_BYTES);
        TENON_TRY(take_room(staging, piece, &at, fault));
        TENON_TRY(staging->transfer(staging->device, TENON_TO_HOST, buffer, offset + done, at, piece, fault));
        struct tenon_staged_reads *reads = &staging->reads[staging->half];
        reads->list[reads->count++] = (struct tenon_staged_read){(char *)to + done, at, piece};
    }
    return TENON_OK;
}

tenon_status tenon_staging_load_weight(tenon_staging *staging, const tenon_weight *weight, uint64_t first_row,
                                       uint64_t row_count, const void *rows, tenon_fault *fault)
{
    const tenon_gpu_layout layout = tenon_gpu_layout_of(weight);
    const uint64_t stored_bytes = tenon_type_bytes(weight->type, tenon_shape_width(&weight->shape));
    const uint64_t most_rows = TENON_STAGING_HALF_BYTES / layout.row_bytes;
    uint64_t at = 0;
    for (uint64_t done = 0; done < row_count; done += most_rows) {
        const uint64_t count = tenon_min(row_count - done, most_rows);
        TENON_TRY(take_room(staging, count * layout.row_bytes, &at, fault));
        tenon_gpu_pack_rows(weight, (const char *)rows + done * stored_bytes, count, staging->memory + at);
        TENON_TRY(staging->transfer(staging->device, TENON_TO_DEVICE, weight->buffer,
                                    weight->offset + (first_row + done) * layout.row_bytes, at,
                                    count * layout.row_bytes, fault));
    }
    if (first_row > 0 || layout.codebook_bytes == 0)
        return TENON_OK;
    TENON_TRY(take_room(staging, layout.codebook_bytes, &at, fault));
    tenon_gpu_write_codebook(weight, staging->memory + at);
    return staging->transfer(staging->device, TENON_TO_DEVICE, weight->buffer, weight->offset + layout.codebook_at, at,
                             layout.codebook_bytes, fault);
}

void tenon_staging_settle(tenon_staging *staging, tenon_status status)
{
    if (status != TENON_OK)
        staging->reads[0].count = staging->reads[1].count = 0;
    hand_over(staging, 1 - staging->half);
    hand_over(staging, staging->half);
    staging->used = 0;
}
