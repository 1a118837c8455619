/* The packed layouts. docs/performance.md describes them.
 *
 * A packed matrix is a run of panels of PANEL_ROWS rows, the last one padded. A panel is a run of blocks,
 * and a block holds the same columns of all the rows: first their scales, then their codes. Rows lie side by side,
 * so a vector has a lane for each row, and no sum runs across lanes. */
#ifndef TENON_CPU_MATMUL_LAYOUT_H
#define TENON_CPU_MATMUL_LAYOUT_H

#include <stddef.h>

#include "matmul/matmul.h"
#include "specialise.h"

#define PANEL_ROWS 16U

/* Codes come in slices of 32 columns, and a slice in steps of 4. A line has a 32-bit word for each row, and a word a
 * byte for each column of a step. A field of n bits takes n lines: step s is in line s % n, from bit s / n * n.
 * A slice has the lines of its codes' low bits, then those of their high bits.
 *
 * Codes of 6 bits are the exception, as they unpack faster whole. Six steps fill the low bits of six lines, and each
 * of the other two the top bits of every other line, lowest bits first. */
#define STEP_COLUMNS 4U
#define SLICE_STEPS 8U
#define SLICE_COLUMNS 32U
#define LINE_BYTES 64U

/* A word holds the codes of a step, so one operation serves four of them. */
#define EACH_BYTE(byte) (0x01010101U * (byte))

#define SUPER_COLUMNS 256U

enum layout {
    LAYOUT_AS_STORED = MATRIX_AS_STORED,
    LAYOUT_F32,
    LAYOUT_F16,
    LAYOUT_BF16,
    LAYOUT_Q4_0,
    LAYOUT_Q4_1,
    LAYOUT_Q5_0,
    LAYOUT_Q5_1,
    LAYOUT_MXFP4,
    LAYOUT_Q2_K,
    LAYOUT_Q3_K,
    LAYOUT_Q4_K,
    LAYOUT_Q5_K,
    LAYOUT_Q6_K,
    LAYOUT_Q8_0,
    LAYOUT_IQ4_NL,
    LAYOUT_IQ4_XS,
    LAYOUT_COUNT
};

/* The layouts of a family share their arithmetic, and so the form of their activations. */
enum family {
    FAMILY_FLOAT, /* a block is one column */
    FAMILY_SMALL, /* codes of up to 5 bits, and a scale for each slice */
    FAMILY_SUPER, /* codes of up to 6 bits, a scale for 256 columns, and an integer factor for each group in them */
    FAMILY_WIDE,  /* codes that stand for any signed byte */
    FAMILY_COUNT
};

enum codebook { CODEBOOK_NONE, CODEBOOK_E2M1, CODEBOOK_NONLINEAR };

enum factors {
    FACTORS_NONE,
    FACTORS_SIGNED,   /* a byte for each group */
    FACTORS_UNSIGNED, /* a byte for each group, then another for each group's minimum */
    FACTORS_NIBBLES   /* a byte for each group, whose high half is for its minimum */
};

struct format {
    enum family family;
    uint32_t block_columns;
    uint32_t low_bits;
    uint32_t high_bits;
    enum codebook codebook;
    uint32_t centre;      /* kernels subtract it from each code: 0 or a power of two */
    uint32_t scale_bytes; /* 2 for an F16, 1 for a power of two */
    bool has_minimum;     /* a second F16 follows the scale */
    enum factors factors;
    uint32_t group_columns;
};

/* In the header, so that a kernel for a known layout sees constants. */
static const struct format formats[LAYOUT_COUNT] = {
    [LAYOUT_F32] = {FAMILY_FLOAT, 1, 32, 0, CODEBOOK_NONE, 0, 0, false, FACTORS_NONE, 1},
    [LAYOUT_F16] = {FAMILY_FLOAT, 1, 16, 0, CODEBOOK_NONE, 0, 0, false, FACTORS_NONE, 1},
    [LAYOUT_BF16] = {FAMILY_FLOAT, 1, 16, 0, CODEBOOK_NONE, 0, 0, false, FACTORS_NONE, 1},
    [LAYOUT_Q4_0] = {FAMILY_SMALL, 32, 4, 0, CODEBOOK_NONE, 8, 2, false, FACTORS_NONE, 32},
    [LAYOUT_Q4_1] = {FAMILY_SMALL, 32, 4, 0, CODEBOOK_NONE, 0, 2, true, FACTORS_NONE, 32},
    [LAYOUT_Q5_0] = {FAMILY_SMALL, 32, 4, 1, CODEBOOK_NONE, 16, 2, false, FACTORS_NONE, 32},
    [LAYOUT_Q5_1] = {FAMILY_SMALL, 32, 4, 1, CODEBOOK_NONE, 0, 2, true, FACTORS_NONE, 32},
    [LAYOUT_MXFP4] = {FAMILY_SMALL, 32, 4, 0, CODEBOOK_E2M1, 16, 1, false, FACTORS_NONE, 32},
    [LAYOUT_Q2_K] = {FAMILY_SUPER, 256, 2, 0, CODEBOOK_NONE, 0, 2, true, FACTORS_NIBBLES, 16},
    [LAYOUT_Q3_K] = {FAMILY_SUPER, 256, 2, 1, CODEBOOK_NONE, 4, 2, false, FACTORS_SIGNED, 16},
    [LAYOUT_Q4_K] = {FAMILY_SUPER, 256, 4, 0, CODEBOOK_NONE, 0, 2, true, FACTORS_UNSIGNED, 32},
    [LAYOUT_Q5_K] = {FAMILY_SUPER, 256, 4, 1, CODEBOOK_NONE, 0, 2, true, FACTORS_UNSIGNED, 32},
    [LAYOUT_Q6_K] = {FAMILY_SUPER, 256, 6, 0, CODEBOOK_NONE, 32, 2, false, FACTORS_SIGNED, 16},
    [LAYOUT_Q8_0] = {FAMILY_WIDE, 32, 8, 0, CODEBOOK_NONE, 0, 2, false, FACTORS_NONE, 32},
    [LAYOUT_IQ4_NL] = {FAMILY_WIDE, 32, 4, 0, CODEBOOK_NONLINEAR, 0, 2, false, FACTORS_NONE, 32},
    [LAYOUT_IQ4_XS] = {FAMILY_WIDE, 256, 4, 0, CODEBOOK_NONLINEAR, 0, 2, false, FACTORS_SIGNED, 32},
};

/* A case of a switch, which calls a SPECIALISED function with its layout as a constant. */
#define FOR_LAYOUT(layout, function, ...)                                                                              \
    case layout:                                                                                                       \
        function(layout, __VA_ARGS__);                                                                                 \
        break

SPECIALISED uint32_t format_groups(const struct format *format)
{
    return format->block_columns / format->group_columns;
}

/* The bytes of factors that a block has for each row. */
SPECIALISED uint32_t format_factor_bytes(const struct format *format)
{
    if (format->factors == FACTORS_NONE)
        return 0;
    return format_groups(format) * (format->factors == FACTORS_UNSIGNED ? 2 : 1);
}

/* Where the parts of a block start. The scales are at 0. */
SPECIALISED size_t format_minimums_at(const struct format *format)
{
    return format->scale_bytes * PANEL_ROWS;
}

SPECIALISED size_t format_factors_at(const struct format *format)
{
    return format_minimums_at(format) + (format->has_minimum ? sizeof(uint16_t) * PANEL_ROWS : 0);
}

SPECIALISED size_t format_codes_at(const struct format *format)
{
    return format_factors_at(format) + format_factor_bytes(format) * PANEL_ROWS;
}

SPECIALISED size_t format_slice_bytes(const struct format *format)
{
    return (format->low_bits + format->high_bits) * LINE_BYTES;
}

SPECIALISED size_t format_block_bytes(const struct format *format)
{
    return format_codes_at(format) + format_slice_bytes(format) * format->block_columns / SLICE_COLUMNS;
}

/* In a column of BF16, each 32-bit word has a row of the first eight below one of the last eight, so that a shift
 * widens the one and a mask the other. */
static inline size_t bf16_place(size_t row)
{
    return row % 8 * 2 + row / 8;
}

uint64_t matrix_stored_row_bytes(const struct matrix *matrix);

/* From one panel to the next. As stored, a panel is PANEL_ROWS whole rows, and the last one is not padded. */
uint64_t matrix_panel_bytes(const struct matrix *matrix);
uint64_t matrix_expert_bytes(const struct matrix *matrix);

#endif
