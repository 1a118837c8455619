/* From a file's rows to panels. Packing moves bits and rounds nothing. */
#include <string.h>

#include "matmul/fields.h"
#include "matmul/panel.h"
#include "matmul/prefetch.h"
#include "sdk/checked.h"

/* More than the largest block, whose lines are all written at once. */
#define PACKED_AHEAD 4096U

uint32_t matrix_choose_layout(const struct matrix *matrix)
{
    const struct packing *packing = packing_for(matrix->type);
    if (!packing || matrix->outputs < PANEL_ROWS)
        return LAYOUT_AS_STORED;
    return packing->layout == LAYOUT_F32 || matmul_kernels_for(matrix->isa).reads_packed ? packing->layout
                                                                                         : LAYOUT_AS_STORED;
}

/* Writes `bits` bits of each of a slice's codes, from bit `first`, as four rows' words of as many lines. */
SPECIALISED void put_bits(const quad *steps, uint32_t first, uint32_t bits, bool is_whole, unsigned char *words)
{
    const uint32_t places = 8 / bits;
    UNROLLED
    for (uint32_t line = 0; line < bits; line++) {
        quad packed = {0};
        UNROLLED
        for (uint32_t place = 0; place < places; place++) {
            const quad codes = steps[place * bits + line];
            packed |= (is_whole ? codes : quad_bits(codes, first, bits)) << place * bits;
        }
        if (bits == 6)
            packed |= quad_bits(steps[6 + line % 2], line / 2 * 2, 2) << 6;
        memcpy(words + line * LINE_BYTES, &packed, sizeof packed);
    }
}

SPECIALISED void put_scales(const struct format *format, const struct fields *fields, size_t row, unsigned char *block)
{
    UNROLLED
    for (size_t i = 0; i < QUAD_ROWS; i++) {
        const uint16_t scale = (uint16_t)fields->scales[i];
        const uint16_t minimum = (uint16_t)(fields->scales[i] >> 16);
        memcpy(block + (row + i) * format->scale_bytes, &scale, format->scale_bytes);
        if (format->has_minimum)
            memcpy(block + format_minimums_at(format) + (row + i) * sizeof minimum, &minimum, sizeof minimum);
    }
    UNROLLED
    for (size_t first = 0; first < format_factor_bytes(format); first += 4) {
        const quad factors = quad_by_byte(fields->factors[first / 4]);
        UNROLLED
        for (size_t i = 0; i < 4; i++)
            memcpy(block + format_factors_at(format) + (first + i) * PANEL_ROWS + row, &(uint32_t){factors[i]}, 4);
    }
}

SPECIALISED void put_codes(const struct format *format, const struct fields *fields, size_t row, unsigned char *block)
{
    ROLLED
    for (size_t slice = 0; slice < format->block_columns / SLICE_COLUMNS; slice++) {
        const quad *steps = fields->steps[slice];
        unsigned char *words =
            block + format_codes_at(format) + slice * format_slice_bytes(format) + row * STEP_COLUMNS;
        put_bits(steps, 0, format->low_bits, format->high_bits == 0, words);
        if (format->high_bits > 0)
            put_bits(steps, format->low_bits, format->high_bits, false, words + format->low_bits * LINE_BYTES);
    }
}

/* Up to a panel's rows. */
struct source {
    const struct matrix *matrix;
    const struct packing *packing;
    const uint8_t *rows;
    size_t row_count;
};

SPECIALISED void pack_codes(enum layout layout, const struct source *source, unsigned char *panel)
{
    const struct format *format = &formats[layout];
    const size_t blocks = source->matrix->inputs / format->block_columns;
    const size_t stored_bytes = source->matrix->type->block_bytes;
    const size_t packed_bytes = format_block_bytes(format);
    const uint8_t *rows[PANEL_ROWS]; /* the last stands in for those that are missing */
    for (size_t row = 0; row < PANEL_ROWS; row++)
        rows[row] = source->rows + tenon_min(row, source->row_count - 1) * blocks * stored_bytes;

    const uint8_t *next_panel = source->rows + PANEL_ROWS * blocks * stored_bytes;
    for (size_t block = 0; block < blocks; block++, panel += packed_bytes) {
        for (size_t row = 0; row < PANEL_ROWS; row += QUAD_ROWS) {
            /* Sixteen short streams defeat the processor's own prefetching. */
            prefetch_ahead(next_panel + (block * PANEL_ROWS + row) * stored_bytes, packed_bytes / QUAD_ROWS, 0);
            prefetch_ahead(panel + row * packed_bytes / PANEL_ROWS, packed_bytes / QUAD_ROWS, PACKED_AHEAD);
            struct quad_blocks stored;
            for (size_t i = 0; i < QUAD_ROWS; i++)
                stored.of_row[i] = rows[row + i] + block * stored_bytes;
            struct fields fields;
            source->packing->split(&stored, &fields);
            put_scales(format, &fields, row, panel);
            put_codes(format, &fields, row, panel);
        }
    }
}

SPECIALISED void pack_floats(enum layout layout, const struct source *source, unsigned char *panel)
{
    const size_t bytes = formats[layout].low_bits / 8;
    const size_t columns = source->matrix->inputs;
    const size_t row_count = source->row_count;
    const uint8_t *rows = source->rows;
    for (size_t first = 0; first < columns; first += CHUNK_COLUMNS) {
        const size_t end = tenon_min(first + CHUNK_COLUMNS, columns);
        for (size_t row = 0; row < row_count; row++) {
            const size_t place = layout == LAYOUT_BF16 ? bf16_place(row) : row;
#pragma GCC unroll 8
            for (size_t column = first; column < end; column++)
                memcpy(panel + (column * PANEL_ROWS + place) * bytes, rows + (row * columns + column) * bytes, bytes);
        }
    }
}

static void pack_panel(const struct source *source, unsigned char *panel)
{
    if (source->row_count < PANEL_ROWS && source->matrix->layout != LAYOUT_AS_STORED)
        memset(panel, 0, matrix_panel_bytes(source->matrix));

    switch (source->matrix->layout) {
        FOR_LAYOUT(LAYOUT_F32, pack_floats, source, panel);
        FOR_LAYOUT(LAYOUT_F16, pack_floats, source, panel);
        FOR_LAYOUT(LAYOUT_BF16, pack_floats, source, panel);
        FOR_LAYOUT(LAYOUT_Q4_0, pack_codes, source, panel);
        FOR_LAYOUT(LAYOUT_Q4_1, pack_codes, source, panel);
        FOR_LAYOUT(LAYOUT_Q5_0, pack_codes, source, panel);
        FOR_LAYOUT(LAYOUT_Q5_1, pack_codes, source, panel);
        FOR_LAYOUT(LAYOUT_MXFP4, pack_codes, source, panel);
        FOR_LAYOUT(LAYOUT_Q2_K, pack_codes, source, panel);
        FOR_LAYOUT(LAYOUT_Q3_K, pack_codes, source, panel);
        FOR_LAYOUT(LAYOUT_Q4_K, pack_codes, source, panel);
        FOR_LAYOUT(LAYOUT_Q5_K, pack_codes, source, panel);
        FOR_LAYOUT(LAYOUT_Q6_K, pack_codes, source, panel);
        FOR_LAYOUT(LAYOUT_Q8_0, pack_codes, source, panel);
        FOR_LAYOUT(LAYOUT_IQ4_NL, pack_codes, source, panel);
        FOR_LAYOUT(LAYOUT_IQ4_XS, pack_codes, source, panel);
    default:
        memcpy(panel, source->rows, source->row_count * matrix_stored_row_bytes(source->matrix));
    }
}

struct job {
    struct source all;
    unsigned char *panels;
};

/* Each worker takes one stretch, so that two seldom wait for the same fresh page. */
static void pack_share(const struct worker *worker, void *argument)
{
    const struct job *job = argument;
    const struct matrix *matrix = job->all.matrix;
    const uint64_t panels = tenon_divide_up(job->all.row_count, PANEL_ROWS);
    const uint64_t end = panels * (worker->index + 1) / worker->count;
    for (uint64_t panel = panels * worker->index / worker->count; panel < end; panel++) {
        struct source source = job->all;
        source.rows += panel * PANEL_ROWS * matrix_stored_row_bytes(matrix);
        source.row_count = tenon_min(PANEL_ROWS, job->all.row_count - panel * PANEL_ROWS);
        pack_panel(&source, job->panels + panel * matrix_panel_bytes(matrix));
    }
}

void matrix_pack(struct team *team, const struct matrix *matrix, uint64_t first_row, uint64_t row_count,
                 const void *rows, void *packed)
{
    if (row_count == 0)
        return;
    struct job job = {{matrix, packing_for(matrix->type), rows, row_count}, packed};
    job.panels += first_row / matrix->outputs * matrix_expert_bytes(matrix);
    job.panels += first_row % matrix->outputs / PANEL_ROWS * matrix_panel_bytes(matrix);
    team_run(team, pack_share, &job);
}
