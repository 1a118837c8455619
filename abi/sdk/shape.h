/* Making, measuring and printing shapes. */
#ifndef TENON_SDK_SHAPE_H
#define TENON_SDK_SHAPE_H

#include <stdbool.h>

#include <tenon/plugin/tensor.h>

/* A pointer to a shape that lives to the end of the block: TENON_SHAPE(heads, head_size). */
#define TENON_SHAPE(...) (&(const tenon_shape){sizeof((uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t), {__VA_ARGS__}})

/* These saturate rather than overflow. A shape of rank 0 is one row of one element. */
uint64_t tenon_shape_elements(const tenon_shape *shape);
uint64_t tenon_shape_width(const tenon_shape *shape); /* the last dimension */
uint64_t tenon_shape_rows(const tenon_shape *shape);  /* the product of the others */

bool tenon_shape_equal(const tenon_shape *a, const tenon_shape *b);

typedef struct tenon_shape_text {
    char text[TENON_MAX_RANK * 22 + 4];
} tenon_shape_text;

/* For messages: tenon_shape_print(shape).text is "[4, 96]" until the end of the statement. */
tenon_shape_text tenon_shape_print(const tenon_shape *shape);

#endif
