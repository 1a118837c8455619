#include <string.h>

#include "matmul/layout.h"

uint32_t matrix_choose_layout(const struct matrix *matrix)
{
    (void)matrix;
    return LAYOUT_AS_STORED;
}

void matrix_pack(struct team *team, const struct matrix *matrix, uint64_t first_row, uint64_t row_count,
                 const void *rows, void *packed)
{
    (void)team;
    const uint64_t row_bytes = matrix_panel_bytes(matrix) / PANEL_ROWS;
    memcpy((unsigned char *)packed + first_row * row_bytes, rows, row_count * row_bytes);
}
