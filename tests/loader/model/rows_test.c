#include <criterion/criterion.h>

#include "model/rows.h"
#include "sdk/fault.h"
#include "sdk/shape.h"
#include "sdk/types/types.h"

#define ROWS 1000
#define WIDTH 1024

/* Each number is its row's. The parameter is a row that fails. */
static tenon_status make_rows(const tenon_tensor *tensor, uint64_t first, uint64_t count, void *rows,
                              tenon_fault *fault)
{
    if (*(const uint64_t *)tensor->parameters - first < count)
        return tenon_fail(fault, TENON_ERR_LIMIT, "none", "that row");
    for (uint64_t row = 0; row < count; row++) {
        for (uint64_t i = 0; i < WIDTH; i++)
            ((float *)rows)[row * WIDTH + i] = (float)(first + row);
    }
    return TENON_OK;
}

Test(rows, threads_make_every_row_and_pass_on_a_failure)
{
    static float numbers[ROWS][WIDTH];
    uint64_t failing = ROWS;
    const tenon_tensor tensor = {.type = tenon_type_by_id(TENON_TYPE_F32),
                                 .shape = *TENON_SHAPE(ROWS, WIDTH),
                                 .make_rows = make_rows,
                                 .parameters = &failing};
    tenon_fault fault = {0};
    cr_assert_eq(rows_read_together(&tensor, 7, ROWS - 7, numbers, 4, &fault), TENON_OK);
    for (int row = 0; row < ROWS; row++)
        cr_assert_eq(numbers[row][WIDTH - 1], row < ROWS - 7 ? row + 7 : 0);

    failing = 900;
    cr_assert_eq(rows_read_together(&tensor, 0, ROWS, numbers, 4, &fault), TENON_ERR_LIMIT);
    cr_assert_str_eq(fault.cause, "that row");
}
