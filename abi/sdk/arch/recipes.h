/* Tensors that are made from others while they load, a few rows at a time.
 *
 * Each function defines the tensor `name`, replacing any of that name. It does nothing if its input is NULL, so a
 * missing tensor is reported once, when the graph asks for it. */
#ifndef TENON_SDK_ARCH_RECIPES_H
#define TENON_SDK_ARCH_RECIPES_H

#include <tenon/plugin/source.h>

/* Which element of an axis goes where. The first `unmoved` stay. Then come three nested loops over `counts`,
 * outermost first, each pass taking element `start` + the sum of counter × stride. A count of 0 means no such loop. */
typedef struct tenon_order {
    uint64_t length; /* that the axis must have */
    uint64_t unmoved;
    uint64_t start;
    uint64_t counts[3];
    uint64_t strides[3];
} tenon_order;

/* Picks rows from each matrix (the last two dimensions). */
void tenon_pick_rows(tenon_source *source, const char *name, const tenon_tensor *from, const tenon_order *order);

/* Picks along the last dimension. Of a quantised tensor, only whole blocks can be picked. */
void tenon_pick_columns(tenon_source *source, const char *name, const tenon_tensor *from, const tenon_order *order);

/* Joins tensors of one type and shape along a new first dimension. */
void tenon_stack(tenon_source *source, const char *name, const tenon_tensor *const *from, uint32_t count);

/* Swaps the last two dimensions of an unquantised tensor that lies in a file. */
void tenon_transpose(tenon_source *source, const char *name, const tenon_tensor *from);

/* An F32 tensor of `change` applied to each number. */
void tenon_change_numbers(tenon_source *source, const char *name, const tenon_tensor *from, float (*change)(float));

/* The same bytes in another shape with rows of the same length. */
void tenon_reshape_tensor(tenon_source *source, const char *name, const tenon_tensor *from, const tenon_shape *shape);

/* The same bytes as a matrix of `row_count` rows, each of several whole rows of `from`. */
void tenon_join_rows(tenon_source *source, const char *name, const tenon_tensor *from, uint64_t row_count);

/* An F32 vector, for the caller to fill in. NULL after a failure. */
float *tenon_define_vector(tenon_source *source, const char *name, uint64_t length);

#endif
