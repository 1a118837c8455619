#include "matmul/layout.h"

#include "sdk/checked.h"

uint64_t matrix_stored_row_bytes(const struct matrix *matrix)
{
    return tenon_product(matrix->inputs / matrix->type->block_weights, matrix->type->block_bytes);
}

uint64_t matrix_panel_bytes(const struct matrix *matrix)
{
    if (matrix->layout == LAYOUT_AS_STORED)
        return tenon_product(matrix_stored_row_bytes(matrix), PANEL_ROWS);
    const struct format *format = &formats[matrix->layout];
    return matrix->inputs / format->block_columns * format_block_bytes(format);
}

uint64_t matrix_expert_bytes(const struct matrix *matrix)
{
    if (matrix->layout == LAYOUT_AS_STORED)
        return tenon_product(matrix_stored_row_bytes(matrix), matrix->outputs);
    return tenon_product(matrix_panel_bytes(matrix), tenon_divide_up(matrix->outputs, PANEL_ROWS));
}

uint64_t matrix_bytes(const struct matrix *matrix)
{
    return tenon_product(matrix_expert_bytes(matrix), matrix->experts);
}
