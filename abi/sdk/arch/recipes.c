#include "sdk/arch/recipes.h"

#include <inttypes.h>
#include <string.h>

#include "sdk/arch/keys.h"
#include "sdk/checked.h"
#include "sdk/os/memory.h"
#include "sdk/shape.h"
#include "sdk/tensor.h"
#include "sdk/types/types.h"

#define ORDER_LOOPS 3

/* `from` must last until the recipe is defined. */
static tenon_tensor recipe_from(const char *name, const tenon_tensor *const *from)
{
    return (tenon_tensor){.size = sizeof(tenon_tensor),
                          .name = name,
                          .type = from[0]->type,
                          .shape = from[0]->shape,
                          .inputs = from,
                          .input_count = 1};
}

static uint64_t picked_count(const tenon_order *order)
{
    uint64_t count = 1;
    for (int loop = 0; loop < ORDER_LOOPS; loop++)
        count = tenon_product(count, tenon_max(order->counts[loop], 1));
    return tenon_sum(order->unmoved, count);
}

static uint64_t picked_element(const tenon_order *order, uint64_t index)
{
    if (index < order->unmoved)
        return index;
    index -= order->unmoved;
    uint64_t element = order->start;
    for (int loop = ORDER_LOOPS - 1; loop >= 0; loop--) {
        const uint64_t count = tenon_max(order->counts[loop], 1);
        element = tenon_sum(element, tenon_product(index % count, order->strides[loop]));
        index /= count;
    }
    return element;
}

static tenon_status make_picked_rows(const tenon_tensor *tensor, uint64_t first, uint64_t count, void *rows,
                                     tenon_fault *fault)
{
    const tenon_order *order = tensor->parameters;
    const uint64_t matrix_rows = picked_count(order);
    const uint64_t row_bytes = tenon_row_bytes(tensor);
    for (uint64_t row = first; row < first + count; row++) {
        const uint64_t from = row / matrix_rows * order->length + picked_element(order, row % matrix_rows);
        TENON_TRY(tenon_read_rows(tensor->inputs[0], from, 1, (char *)rows + (row - first) * row_bytes, fault));
    }
    return TENON_OK;
}

/* How many can be copied at once, from `column` on. */
static uint64_t neighbouring_blocks(const tenon_order *order, uint64_t column, uint64_t block_weights)
{
    const uint64_t run = order->counts[ORDER_LOOPS - 1];
    const bool starts_run = column >= order->unmoved && order->strides[ORDER_LOOPS - 1] == 1 && run > 0 &&
                            (column - order->unmoved) % run == 0;
    return starts_run ? tenon_max(run / block_weights, 1) : 1;
}

static tenon_status make_picked_columns(const tenon_tensor *tensor, uint64_t first, uint64_t count, void *rows,
                                        tenon_fault *fault)
{
    const tenon_type *type = tensor->type;
    char *whole = tenon_allocate(1, tenon_row_bytes(tensor->inputs[0]));
    if (!whole)
        return tenon_fail_memory(fault, tensor->name);
    char *to = rows;
    tenon_status status = TENON_OK;
    for (uint64_t row = first; row < first + count && status == TENON_OK; row++) {
        status = tenon_read_rows(tensor->inputs[0], row, 1, whole, fault);
        for (uint64_t column = 0; column < tenon_shape_width(&tensor->shape);) {
            const uint64_t block = picked_element(tensor->parameters, column) / type->block_weights;
            const uint64_t blocks = neighbouring_blocks(tensor->parameters, column, type->block_weights);
            memcpy(to, whole + block * type->block_bytes, blocks * type->block_bytes);
            to += blocks * type->block_bytes;
            column += blocks * type->block_weights;
        }
    }
    tenon_free(whole);
    return status;
}

static bool picks_whole_blocks(const tenon_order *order, uint64_t block)
{
    const uint64_t count = picked_count(order);
    for (uint64_t i = 0; i < count; i++) {
        const uint64_t block_start = picked_element(order, i - i % block);
        if (block_start % block != 0 || picked_element(order, i) != block_start + i % block)
            return false;
    }
    return count % block == 0;
}

/* `depth` counts the axis from the end: 1 is the last. */
static void define_picked(tenon_source *source, tenon_tensor *picked, uint64_t depth, const tenon_order *order)
{
    const tenon_tensor *from = picked->inputs[0];
    const uint64_t count = picked_count(order);
    if (from->shape.rank < depth || from->shape.dims[from->shape.rank - depth] != order->length ||
        count > order->length || picked_element(order, count - 1) >= order->length) {
        tenon_shape wanted = from->shape.rank < depth ? (tenon_shape){.rank = depth} : from->shape;
        wanted.dims[wanted.rank - depth] = order->length;
        tenon_refuse(source, TENON_ERR_DAMAGED, TENON_REMEDY_MODEL,
                     "the tensor %s has the shape %s, but the model's metadata calls for %" PRIu64 " %s, as in %s",
                     from->name, tenon_shape_print(&from->shape).text, order->length, depth == 1 ? "columns" : "rows",
                     tenon_shape_print(&wanted).text);
        return;
    }
    if (depth == 1 && !picks_whole_blocks(order, from->type->block_weights)) {
        tenon_refuse(source, TENON_ERR_UNSUPPORTED, "use another file of this model",
                     "the columns of %s need reordering, which its %s blocks don't allow", from->name,
                     from->type->name);
        return;
    }
    picked->shape.dims[from->shape.rank - depth] = count;
    picked->parameters = order;
    picked->parameter_bytes = sizeof *order;
    source->api->define_tensor(source, picked);
}

void tenon_pick_rows(tenon_source *source, const char *name, const tenon_tensor *from, const tenon_order *order)
{
    if (!from)
        return;
    tenon_tensor picked = recipe_from(name, &from);
    picked.make_rows = make_picked_rows;
    define_picked(source, &picked, 2, order);
}

void tenon_pick_columns(tenon_source *source, const char *name, const tenon_tensor *from, const tenon_order *order)
{
    if (!from)
        return;
    tenon_tensor picked = recipe_from(name, &from);
    picked.make_rows = make_picked_columns;
    define_picked(source, &picked, 1, order);
}

static tenon_status make_stacked_rows(const tenon_tensor *tensor, uint64_t first, uint64_t count, void *rows,
                                      tenon_fault *fault)
{
    const uint64_t part_rows = tenon_shape_rows(&tensor->inputs[0]->shape);
    for (uint64_t row = first; row < first + count;) {
        const uint64_t taken = tenon_min(first + count - row, part_rows - row % part_rows);
        char *to = (char *)rows + (row - first) * tenon_row_bytes(tensor);
        TENON_TRY(tenon_read_rows(tensor->inputs[row / part_rows], row % part_rows, taken, to, fault));
        row += taken;
    }
    return TENON_OK;
}

void tenon_stack(tenon_source *source, const char *name, const tenon_tensor *const *from, uint32_t count)
{
    if (count == 0)
        return;
    const tenon_shape *shape = &from[0]->shape;
    for (uint32_t i = 0; i < count; i++) {
        if (from[i]->type->id != from[0]->type->id || !tenon_shape_equal(&from[i]->shape, shape) || shape->rank == 0 ||
            shape->rank == TENON_MAX_RANK) {
            tenon_refuse(source, TENON_ERR_DAMAGED, TENON_REMEDY_MODEL, "%s (%s %s) cannot be stacked with %s (%s %s)",
                         from[i]->name, from[i]->type->name, tenon_shape_print(&from[i]->shape).text, from[0]->name,
                         from[0]->type->name, tenon_shape_print(shape).text);
            return;
        }
    }
    tenon_tensor stacked = recipe_from(name, from);
    stacked.input_count = count;
    stacked.make_rows = make_stacked_rows;
    stacked.shape.rank++;
    stacked.shape.dims[0] = count;
    memcpy(stacked.shape.dims + 1, shape->dims, shape->rank * sizeof shape->dims[0]);
    source->api->define_tensor(source, &stacked);
}

static tenon_status make_transposed_rows(const tenon_tensor *tensor, uint64_t first, uint64_t count, void *rows,
                                         tenon_fault *fault)
{
    (void)fault;
    const uint64_t width = tenon_shape_width(&tensor->shape);
    const uint64_t height = tenon_shape_width(&tensor->inputs[0]->shape);
    const uint64_t bytes = tensor->type->block_bytes;
    char *to = rows;
    for (uint64_t row = first; row < first + count; row++) {
        const char *matrix = (const char *)tensor->inputs[0]->data + row / height * height * width * bytes;
        for (uint64_t column = 0; column < width; column++, to += bytes)
            memcpy(to, matrix + (column * height + row % height) * bytes, bytes);
    }
    return TENON_OK;
}

void tenon_transpose(tenon_source *source, const char *name, const tenon_tensor *from)
{
    if (!from)
        return;
    const uint64_t rank = from->shape.rank;
    if (rank < 2 || from->type->block_weights != 1 || !from->data) {
        tenon_refuse(source, TENON_ERR_DAMAGED, TENON_REMEDY_MODEL, "the tensor %s (%s %s) is not a plain matrix",
                     from->name, from->type->name, tenon_shape_print(&from->shape).text);
        return;
    }
    tenon_tensor transposed = recipe_from(name, &from);
    transposed.make_rows = make_transposed_rows;
    transposed.shape.dims[rank - 1] = from->shape.dims[rank - 2];
    transposed.shape.dims[rank - 2] = from->shape.dims[rank - 1];
    source->api->define_tensor(source, &transposed);
}

struct change {
    float (*apply)(float);
};

static tenon_status make_changed_rows(const tenon_tensor *tensor, uint64_t first, uint64_t count, void *rows,
                                      tenon_fault *fault)
{
    const struct change *change = tensor->parameters;
    float *numbers = rows;
    TENON_TRY(tenon_read_floats(tensor->inputs[0], first, count, numbers, fault));
    for (uint64_t i = 0; i < count * tenon_shape_width(&tensor->shape); i++)
        numbers[i] = change->apply(numbers[i]);
    return TENON_OK;
}

void tenon_change_numbers(tenon_source *source, const char *name, const tenon_tensor *from, float (*change)(float))
{
    if (!from)
        return;
    const struct change parameters = {change};
    tenon_tensor changed = recipe_from(name, &from);
    changed.type = tenon_type_by_id(TENON_TYPE_F32);
    changed.make_rows = make_changed_rows;
    changed.parameters = &parameters;
    changed.parameter_bytes = sizeof parameters;
    source->api->define_tensor(source, &changed);
}

static tenon_status make_same_rows(const tenon_tensor *tensor, uint64_t first, uint64_t count, void *rows,
                                   tenon_fault *fault)
{
    return tenon_read_rows(tensor->inputs[0], first, count, rows, fault);
}

void tenon_reshape_tensor(tenon_source *source, const char *name, const tenon_tensor *from, const tenon_shape *shape)
{
    if (!from)
        return;
    if (tenon_shape_width(shape) != tenon_shape_width(&from->shape) ||
        tenon_shape_rows(shape) != tenon_shape_rows(&from->shape)) {
        tenon_refuse(source, TENON_ERR_DAMAGED, TENON_REMEDY_MODEL,
                     "the tensor %s has the shape %s, but the model's metadata calls for %s", from->name,
                     tenon_shape_print(&from->shape).text, tenon_shape_print(shape).text);
        return;
    }
    tenon_tensor reshaped = recipe_from(name, &from);
    reshaped.shape = *shape;
    reshaped.make_rows = make_same_rows;
    source->api->define_tensor(source, &reshaped);
}

static tenon_status make_joined_rows(const tenon_tensor *tensor, uint64_t first, uint64_t count, void *rows,
                                     tenon_fault *fault)
{
    const uint64_t parts = tenon_shape_rows(&tensor->inputs[0]->shape) / tensor->shape.dims[0];
    return tenon_read_rows(tensor->inputs[0], first * parts, count * parts, rows, fault);
}

void tenon_join_rows(tenon_source *source, const char *name, const tenon_tensor *from, uint64_t row_count)
{
    if (!from)
        return;
    if (row_count == 0 || tenon_shape_rows(&from->shape) % row_count != 0) {
        tenon_refuse(source, TENON_ERR_DAMAGED, TENON_REMEDY_MODEL,
                     "the tensor %s has the shape %s, but the model's metadata calls for %" PRIu64 " rows", from->name,
                     tenon_shape_print(&from->shape).text, row_count);
        return;
    }
    tenon_tensor joined = recipe_from(name, &from);
    joined.shape = *TENON_SHAPE(row_count, tenon_shape_elements(&from->shape) / row_count);
    joined.make_rows = make_joined_rows;
    source->api->define_tensor(source, &joined);
}

float *tenon_define_vector(tenon_source *source, const char *name, uint64_t length)
{
    float *numbers = source->api->allocate(source, tenon_product(length, sizeof *numbers));
    const tenon_tensor vector = {.size = sizeof vector,
                                 .name = name,
                                 .type = tenon_type_by_id(TENON_TYPE_F32),
                                 .shape = *TENON_SHAPE(length),
                                 .data = numbers};
    return numbers && source->api->define_tensor(source, &vector) ? numbers : NULL;
}
