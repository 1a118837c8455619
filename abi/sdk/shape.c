#include "sdk/shape.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "sdk/checked.h"

uint64_t tenon_shape_width(const tenon_shape *shape)
{
    return shape->rank > 0 ? shape->dims[shape->rank - 1] : 1;
}

uint64_t tenon_shape_rows(const tenon_shape *shape)
{
    uint64_t rows = 1;
    for (uint64_t axis = 0; axis + 1 < shape->rank; axis++)
        rows = tenon_product(rows, shape->dims[axis]);
    return rows;
}

uint64_t tenon_shape_elements(const tenon_shape *shape)
{
    return tenon_product(tenon_shape_rows(shape), tenon_shape_width(shape));
}

bool tenon_shape_equal(const tenon_shape *a, const tenon_shape *b)
{
    return a->rank == b->rank && memcmp(a->dims, b->dims, a->rank * sizeof a->dims[0]) == 0;
}

tenon_shape_text tenon_shape_print(const tenon_shape *shape)
{
    tenon_shape_text result = {"["};
    size_t length = 1;
    for (uint64_t axis = 0; axis < shape->rank && axis < TENON_MAX_RANK; axis++) {
        length += (size_t)snprintf(result.text + length, sizeof result.text - length, "%s%" PRIu64,
                                   axis > 0 ? ", " : "", shape->dims[axis]);
    }
    result.text[length] = ']';
    return result;
}
