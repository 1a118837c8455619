#include "lora/merge.h"

#include "model/source.h"
#include "sdk/checked.h"
#include "sdk/os/memory.h"
#include "sdk/shape.h"
#include "sdk/tensor.h"
#include "sdk/types/types.h"

/* Some rows of one matrix. */
struct stretch {
    uint64_t matrix;
    uint64_t first; /* among all the tensor's rows */
    uint64_t count;
    uint64_t width;
    float *numbers;
};

/* `shares` is [count, rank], and `terms` is [rank, width], or transposed for a table. */
static void add_product(const struct lora_pair *pair, const struct stretch *stretch, const float *shares,
                        const float *restrict terms)
{
    const uint64_t rank = tenon_shape_width(&pair->up->shape);
    for (uint64_t row = 0; row < stretch->count; row++) {
        float *restrict sums = stretch->numbers + row * stretch->width;
        for (uint64_t r = 0; r < rank; r++) {
            const float share = pair->scale * shares[row * rank + r];
            for (uint64_t i = 0; i < stretch->width; i++)
                sums[i] += share * (pair->is_of_table ? terms[i * rank + r] : terms[r * stretch->width + i]);
        }
    }
}

static tenon_status add_pair(const struct lora_pair *pair, const struct stretch *stretch, tenon_fault *fault)
{
    const uint64_t rank = tenon_shape_width(&pair->up->shape);
    float *shares = tenon_allocate(stretch->count + stretch->width, rank * sizeof *shares);
    if (!shares)
        return tenon_fail_memory(fault, "an adapter");
    float *terms = shares + stretch->count * rank;
    tenon_status status =
        tenon_read_floats(pair->is_of_table ? pair->down : pair->up, stretch->first, stretch->count, shares, fault);
    if (status == TENON_OK && pair->is_of_table)
        status = tenon_read_floats(pair->up, 0, stretch->width, terms, fault);
    else if (status == TENON_OK)
        status = tenon_read_floats(pair->down, stretch->matrix * rank, rank, terms, fault);
    if (status == TENON_OK)
        add_product(pair, stretch, shares, terms);
    tenon_free(shares);
    return status;
}

static tenon_status make_merged_rows(const tenon_tensor *tensor, uint64_t first, uint64_t count, void *rows,
                                     tenon_fault *fault)
{
    const tenon_shape *shape = &tensor->shape;
    const uint64_t width = tenon_shape_width(shape);
    const uint64_t matrix_rows = shape->rank >= 2 ? shape->dims[shape->rank - 2] : 1;
    TENON_TRY(tenon_read_floats(tensor->inputs[0], first, count, rows, fault));
    for (uint64_t row = first; row < first + count;) {
        const struct stretch stretch = {.matrix = row / matrix_rows,
                                        .first = row,
                                        .count = tenon_min(first + count - row, matrix_rows - row % matrix_rows),
                                        .width = width,
                                        .numbers = (float *)rows + (row - first) * width};
        for (const struct lora_pair *pair = tensor->parameters; pair; pair = pair->next)
            TENON_TRY(add_pair(pair, &stretch, fault));
        row += stretch.count;
    }
    return TENON_OK;
}

tenon_status adapters_merge(const struct adapters *adapters, tenon_source *model, tenon_fault *fault)
{
    for (uint64_t index = 0; index < names_count(&adapters->pairs); index++) {
        const struct named *named = names_at(&adapters->pairs, index);
        const tenon_tensor *base = model->api->find_tensor(model, named->name);
        if (tenon_type_is_integer(base->type))
            continue; /* for the graph to refuse */
        const tenon_tensor merged = {.size = sizeof merged,
                                     .name = base->name,
                                     .type = tenon_type_by_id(TENON_TYPE_F32),
                                     .shape = base->shape,
                                     .make_rows = make_merged_rows,
                                     .inputs = &base,
                                     .input_count = 1,
                                     .parameters = named->value,
                                     .parameter_bytes = sizeof(struct lora_pair)};
        model->api->define_tensor(model, &merged);
    }
    return source_check(model, fault);
}

const tenon_tensor *unmerged(const tenon_tensor *tensor)
{
    return tensor->make_rows == make_merged_rows ? tensor->inputs[0] : tensor;
}
