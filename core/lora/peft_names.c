#include "lora/peft_names.h"

#include <stdio.h>

#include "model/source.h"
#include "sdk/arch/keys.h"
#include "sdk/arch/names.h"
#include "sdk/checked.h"
#include "sdk/os/memory.h"
#include "sdk/shape.h"
#include "sdk/tensor.h"
#include "sdk/types/types.h"

/* So that a float can hold a column's number. */
#define MOST_SIDE (UINT64_C(1) << 24)

/* What was read last. */
struct trace {
    const struct lora_pair *pair;
    uint64_t row;
    bool wants_columns;
};

struct stand_in {
    const struct lora_pair *pair;
    struct trace *trace;
};

/* Where a translated tensor's numbers come from. */
struct origins {
    uint64_t matrices;
    uint64_t matrix_rows;
    const struct lora_pair **pairs; /* for each matrix */
    uint32_t *rows;                 /* for each row */
    uint32_t *columns;              /* for each matrix, and in it for each column */
};

/* Either may be NULL, for things as they are. */
struct gathering {
    const uint32_t *rows;
    const uint32_t *columns;
};

static tenon_status make_stand_in_rows(const tenon_tensor *tensor, uint64_t first, uint64_t count, void *rows,
                                       tenon_fault *fault)
{
    (void)fault;
    const struct stand_in *stand_in = tensor->parameters;
    const uint64_t width = tenon_shape_width(&tensor->shape);
    stand_in->trace->pair = stand_in->pair;
    stand_in->trace->row = first;
    for (uint64_t i = 0; stand_in->trace->wants_columns && i < count * width; i++)
        ((float *)rows)[i] = (float)(i % width);
    return TENON_OK;
}

static tenon_shape shape_of_change(const struct lora_pair *pair)
{
    const uint64_t *down = pair->down->shape.dims;
    const uint64_t *up = pair->up->shape.dims;
    return pair->is_of_table ? *TENON_SHAPE(down[0], up[0]) : *TENON_SHAPE(up[0], down[1]);
}

tenon_status peft_translate(const struct adapter_reading *reading, tenon_source *source, tenon_fault *fault)
{
    TENON_TRY(source_share_keys(source, reading->target->model, fault));
    tenon_set_text(source, "adapter.type", "lora");
    const tenon_core *core = source->core;
    source->core = NULL; /* the model has given its notices */
    if (reading->target->arch->arch.translate)
        reading->target->arch->arch.translate(source);
    source->core = core;
    const tenon_status status = source_check(source, fault);
    if (status == TENON_ERR_DAMAGED)
        snprintf(fault->remedy, sizeof fault->remedy, REMEDY_BASE);
    return status;
}

static tenon_status refuse_change(const tenon_tensor *tensor, tenon_fault *fault)
{
    return tenon_fail(
        fault, TENON_ERR_UNSUPPORTED, REMEDY_MERGE,
        "its pairs for the tensor %s differ in rank or alpha, or the architecture does more than reorder them",
        tensor->name);
}

static bool is_alike(const struct lora_pair *pair, const struct lora_pair *first)
{
    return pair->scale == first->scale && tenon_shape_equal(&pair->down->shape, &first->down->shape);
}

/* `numbers` has room for a row. */
static tenon_status trace_rows(const tenon_tensor *tensor, struct trace *trace, const struct origins *origins,
                               float *numbers, tenon_fault *fault)
{
    const uint64_t width = tenon_shape_width(&tensor->shape);
    for (uint64_t row = 0; row < tenon_shape_rows(&tensor->shape); row++) {
        const uint64_t matrix = row / origins->matrix_rows;
        *trace = (struct trace){.wants_columns = row % origins->matrix_rows == 0};
        TENON_TRY(tenon_read_rows(tensor, row, 1, numbers, fault));
        if (trace->wants_columns)
            origins->pairs[matrix] = trace->pair;
        if (!trace->pair || trace->pair != origins->pairs[matrix] || trace->pair->is_of_table ||
            !is_alike(trace->pair, origins->pairs[0]))
            return refuse_change(tensor, fault);
        origins->rows[row] = (uint32_t)trace->row;
        for (uint64_t i = 0; trace->wants_columns && i < width; i++) {
            if (!(numbers[i] >= 0 && numbers[i] < (float)trace->pair->down->shape.dims[1]) ||
                numbers[i] != floorf(numbers[i]))
                return refuse_change(tensor, fault);
            origins->columns[matrix * width + i] = (uint32_t)numbers[i];
        }
    }
    return TENON_OK;
}

static tenon_status make_gathered_rows(const tenon_tensor *tensor, uint64_t first, uint64_t count, void *rows,
                                       tenon_fault *fault)
{
    const struct gathering *gathering = tensor->parameters;
    const uint64_t width = tenon_shape_width(&tensor->shape);
    const uint64_t matrix_rows = tensor->shape.dims[tensor->shape.rank - 2];
    float *whole = tenon_allocate(tenon_shape_width(&tensor->inputs[0]->shape), sizeof *whole);
    tenon_status status = whole ? TENON_OK : tenon_fail_memory(fault, tensor->name);
    float *to = rows;
    for (uint64_t row = first; row < first + count && status == TENON_OK; row++) {
        const uint64_t matrix = row / matrix_rows;
        const uint64_t from = gathering->rows ? gathering->rows[row] : row % matrix_rows;
        status = tenon_read_floats(tensor->inputs[matrix], from, 1, whole, fault);
        for (uint64_t i = 0; i < width; i++)
            *to++ = whole[gathering->columns ? gathering->columns[matrix * width + i] : i];
    }
    tenon_free(whole);
    return status;
}

/* The adapter's own source holds it. NULL after a failure of that source. */
static const tenon_tensor *gather(tenon_source *source, const tenon_tensor *translated, const struct origins *origins,
                                  bool is_down)
{
    const tenon_tensor **inputs = source->api->allocate(source, origins->matrices * sizeof *inputs);
    if (!inputs)
        return NULL;
    for (uint64_t matrix = 0; matrix < origins->matrices; matrix++)
        inputs[matrix] = is_down ? origins->pairs[matrix]->down : origins->pairs[matrix]->up;
    const tenon_name name = tenon_print_name("%.200s.lora_%c", translated->name, is_down ? 'a' : 'b');
    const struct gathering gathering = {is_down ? NULL : origins->rows, is_down ? origins->columns : NULL};
    tenon_tensor gathered = {.size = sizeof gathered,
                             .name = name.text,
                             .type = tenon_type_by_id(TENON_TYPE_F32),
                             .shape = translated->shape,
                             .make_rows = make_gathered_rows,
                             .inputs = inputs,
                             .input_count = (uint32_t)origins->matrices,
                             .parameters = &gathering,
                             .parameter_bytes = sizeof gathering};
    gathered.shape.dims[gathered.shape.rank - (is_down ? 2 : 1)] = origins->pairs[0]->up->shape.dims[1];
    return source->api->define_tensor(source, &gathered);
}

static tenon_status add_moved_pair(struct adapter_reading *reading, const tenon_tensor *tensor, struct trace *trace,
                                   tenon_fault *fault)
{
    const uint64_t rank = tensor->shape.rank;
    if (rank < 2 || rank > 3 || tensor->type->id != TENON_TYPE_F32 || tenon_shape_elements(&tensor->shape) == 0)
        return refuse_change(tensor, fault);
    tenon_arena *arena = &reading->adapters->arena;
    const uint64_t width = tenon_shape_width(&tensor->shape);
    struct origins origins = {.matrices = rank == 3 ? tensor->shape.dims[0] : 1,
                              .matrix_rows = tensor->shape.dims[rank - 2]};
    origins.pairs = tenon_arena_allocate(arena, origins.matrices, sizeof *origins.pairs);
    origins.rows = tenon_arena_allocate(arena, tenon_shape_rows(&tensor->shape), sizeof *origins.rows);
    origins.columns = tenon_arena_allocate(arena, origins.matrices * width, sizeof *origins.columns);
    float *numbers = tenon_arena_allocate(arena, width, sizeof *numbers);
    if (!origins.pairs || !origins.rows || !origins.columns || !numbers)
        return tenon_fail_memory(fault, "an adapter");
    TENON_TRY(trace_rows(tensor, trace, &origins, numbers, fault));

    tenon_source *source = reading->adapter->source;
    struct lora_pair pair = {.scale = origins.pairs[0]->scale};
    pair.down = gather(source, tensor, &origins, true);
    pair.up = gather(source, tensor, &origins, false);
    TENON_TRY(source_check(source, fault));
    return reading_add_pair(reading, tensor->name, pair, fault);
}

static tenon_status define_stand_ins(tenon_source *source, const struct names *pairs, struct trace *trace,
                                     tenon_fault *fault)
{
    for (uint64_t index = 0; index < names_count(pairs); index++) {
        const struct named *named = names_at(pairs, index);
        const struct stand_in stand_in = {named->value, trace};
        const tenon_tensor tensor = {.size = sizeof tensor,
                                     .name = named->name,
                                     .type = tenon_type_by_id(TENON_TYPE_F32),
                                     .shape = shape_of_change(named->value),
                                     .make_rows = make_stand_in_rows,
                                     .parameters = &stand_in,
                                     .parameter_bytes = sizeof stand_in};
        if (tenon_max(tensor.shape.dims[0], tensor.shape.dims[1]) > MOST_SIDE)
            return tenon_fail(fault, TENON_ERR_LIMIT, REMEDY_BASE, "it gives the tensor %s the shape %s", tensor.name,
                              tenon_shape_print(&tensor.shape).text);
        source->api->define_tensor(source, &tensor);
    }
    return source_check(source, fault);
}

tenon_status peft_add_pairs(struct adapter_reading *reading, const struct names *pairs, tenon_fault *fault)
{
    TENON_TRY(source_create(NULL, TENON_FORMAT_SAFETENSORS, &reading->adapter->stand_ins, fault));
    tenon_source *source = reading->adapter->stand_ins;
    struct trace trace = {0};
    TENON_TRY(define_stand_ins(source, pairs, &trace, fault));
    TENON_TRY(peft_translate(reading, source, fault));
    const char *name = NULL;
    for (uint64_t index = 0; (name = source->api->tensor_name(source, index)); index++) {
        const tenon_tensor *tensor = tenon_find_tensor(source, name);
        if (!tensor || tensor->data) /* the plugin's own, such as rope_freqs */
            continue;
        if (tensor->make_rows == make_stand_in_rows)
            TENON_TRY(reading_add_pair(reading, name, *((const struct stand_in *)tensor->parameters)->pair, fault));
        else
            TENON_TRY(add_moved_pair(reading, tensor, &trace, fault));
    }
    return TENON_OK;
}
