#include "matmul/stored.h"

#include <string.h>

#include "sdk/checked.h"

/* Below this, turning rows into a panel costs more than it saves. */
#define FEWEST_FOR_A_PANEL 6U

/* Whole blocks, and about a chunk. */
static uint32_t piece_columns(const tenon_type *type)
{
    return (uint32_t)tenon_max(CHUNK_COLUMNS / type->block_weights, 1) * type->block_weights;
}

uint64_t stored_scratch_bytes(const tenon_type *type)
{
    return (uint64_t)piece_columns(type) * 2 * PANEL_ROWS * sizeof(float);
}

static void decode_piece(const struct stored_panel *panel, uint32_t row, uint32_t first, uint32_t count, float *weights)
{
    const tenon_type *type = panel->type;
    const size_t block = ((size_t)row * panel->columns + first) / type->block_weights;
    type->decode(panel->data + block * type->block_bytes, count / type->block_weights, weights);
}

static void multiply_by_rows(const struct matmul_kernels *kernels, const struct stored_panel *panel,
                             const struct batch *batch, struct panel_sums *sums, float *weights)
{
    const uint32_t piece = piece_columns(panel->type);
    for (uint32_t row = 0; row < panel->rows; row++) {
        for (uint32_t first = 0, count = 0; first < panel->columns; first += count) {
            count = (uint32_t)tenon_min(piece, panel->columns - first);
            decode_piece(panel, row, first, count, weights);
            for (uint32_t member = 0; member < batch->count; member++) {
                const float *x = batch_chunk(batch, member, 0);
                sums[member].rows[row] += kernels->dot(weights, x + first, count);
            }
        }
    }
}

static void multiply_by_panels(const struct matmul_kernels *kernels, const struct stored_panel *panel,
                               const struct batch *batch, struct panel_sums *sums, float *scratch)
{
    const uint32_t piece = piece_columns(panel->type);
    float *interleaved = scratch;
    float *rows = scratch + (size_t)piece * PANEL_ROWS;
    for (uint32_t first = 0, count = 0; first < panel->columns; first += count) {
        count = (uint32_t)tenon_min(piece, panel->columns - first);
        for (uint32_t row = 0; row < panel->rows; row++)
            decode_piece(panel, row, first, count, rows + (size_t)row * count);
        memset(rows + (size_t)panel->rows * count, 0, sizeof(float) * (PANEL_ROWS - panel->rows) * count);
        kernels->interleave(rows, count, interleaved);
        const struct panel decoded = {LAYOUT_F32, count, (const unsigned char *)interleaved};
        struct batch columns = *batch;
        columns.data += first * sizeof(float);
        kernels->multiply[FAMILY_FLOAT](&decoded, &columns, sums);
    }
}

void stored_multiply(const struct matmul_kernels *kernels, const struct stored_panel *panel, const struct batch *batch,
                     struct panel_sums *sums, float *scratch)
{
    /* A thin matrix is never packed, and like a packed one is summed in one way whatever the batch. */
    if (batch->count < FEWEST_FOR_A_PANEL || panel->rows < PANEL_ROWS)
        multiply_by_rows(kernels, panel, batch, sums, scratch);
    else
        multiply_by_panels(kernels, panel, batch, sums, scratch);
}
