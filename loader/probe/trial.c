#include "probe/trial.h"

#include "sdk/fault.h"
#include "sdk/shape.h"
#include "sdk/types/types.h"

enum { INPUTS = 64, OUTPUTS = 32 };
enum { VECTOR, PRODUCT, VALUE_COUNT };

struct trial {
    const tenon_backend *backend;
    tenon_device *device;
    tenon_fault *fault;
    float matrix[OUTPUTS][INPUTS];
    float vector[INPUTS];
    float product[OUTPUTS];
    tenon_weight weight;
    tenon_port ports[VALUE_COUNT];
    tenon_segment segment;
};

/* Small whole numbers, so that every order and precision of summing gives the same result. */
static void choose_numbers(struct trial *trial)
{
    for (int i = 0; i < INPUTS; i++) {
        trial->vector[i] = (float)(i % 7 + 1);
        for (int row = 0; row < OUTPUTS; row++)
            trial->matrix[row][i] = (float)((row * 3 + i * i) % 5);
    }
}

static tenon_status allocate(const struct trial *trial, uint64_t bytes, tenon_buffer **buffer)
{
    return bytes > 0 ? trial->backend->allocate(trial->device, bytes, buffer, trial->fault) : TENON_OK;
}

static tenon_status prepare(struct trial *trial, tenon_program **program)
{
    const tenon_backend *backend = trial->backend;
    tenon_weight *weight = &trial->weight;
    uint64_t weight_bytes = 0;
    uint64_t scratch_bytes = 0;
    TENON_TRY(backend->plan_weight(trial->device, weight, &weight->layout, &weight_bytes, trial->fault));
    TENON_TRY(backend->plan_segment(trial->device, &trial->segment, &scratch_bytes, trial->fault));
    TENON_TRY(allocate(trial, weight_bytes, &weight->buffer));
    if (weight->buffer)
        TENON_TRY(backend->load_weight(trial->device, weight, 0, OUTPUTS, trial->matrix, trial->fault));
    TENON_TRY(allocate(trial, scratch_bytes, &trial->segment.scratch));
    TENON_TRY(allocate(trial, sizeof trial->vector, &trial->ports[VECTOR].buffer));
    TENON_TRY(allocate(trial, sizeof trial->product, &trial->ports[PRODUCT].buffer));
    return backend->compile(trial->device, &trial->segment, program, trial->fault);
}

static tenon_status compute(struct trial *trial, tenon_program *program)
{
    static const uint32_t starts[] = {0, 1};
    static const uint32_t zero = 0;
    static const uint32_t length = 1;
    static const uint32_t nowhere = TENON_NOWHERE;
    static const tenon_rows one_row = {.size = sizeof one_row, .count = 1, .starts = starts, .indices = &zero};
    static const tenon_rows *const row_sets[] = {&one_row, &one_row};
    static const tenon_step step = {.size = sizeof step,
                                    .sequence_count = 1,
                                    .rows = row_sets,
                                    .lengths = &length,
                                    .read_slots = &nowhere,
                                    .write_slots = &zero};

    const tenon_backend *backend = trial->backend;
    tenon_device *device = trial->device;
    tenon_fault *fault = trial->fault;
    TENON_TRY(backend->write(device, trial->ports[VECTOR].buffer, 0, trial->vector, sizeof trial->vector, fault));
    TENON_TRY(backend->run(device, program, &step, fault));
    TENON_TRY(backend->read(device, trial->ports[PRODUCT].buffer, 0, trial->product, sizeof trial->product, fault));
    return backend->wait ? backend->wait(device, backend->fence(device), fault) : TENON_OK;
}

static tenon_status check(const struct trial *trial)
{
    for (int row = 0; row < OUTPUTS; row++) {
        float right = 0;
        for (int i = 0; i < INPUTS; i++)
            right += trial->matrix[row][i] * trial->vector[i];
        if (trial->product[row] != right)
            return tenon_fail(trial->fault, TENON_ERR_DEVICE, "", "it computed a wrong result: %g in place of %g",
                              (double)trial->product[row], (double)right);
    }
    return TENON_OK;
}

static tenon_operand operand(uint32_t kind, uint32_t index, const tenon_shape *shape)
{
    return (tenon_operand){.size = sizeof(tenon_operand),
                           .kind = kind,
                           .index = index,
                           .type = tenon_type_by_id(TENON_TYPE_F32),
                           .shape = *shape};
}

tenon_status run_trial(const tenon_backend *backend, tenon_device *device, tenon_fault *fault)
{
    const tenon_operand vector = operand(TENON_OPERAND_VALUE, VECTOR, TENON_SHAPE(INPUTS));
    const tenon_operand matrix = operand(TENON_OPERAND_WEIGHT, 0, TENON_SHAPE(OUTPUTS, INPUTS));
    const tenon_operand no_bias = {.size = sizeof no_bias, .kind = TENON_OPERAND_NONE};
    const tenon_operand product = operand(TENON_OPERAND_VALUE, PRODUCT, TENON_SHAPE(OUTPUTS));
    const tenon_operand *const inputs[] = {&vector, &matrix, &no_bias};
    const tenon_node node = {.size = sizeof node,
                             .op = "matmul/1",
                             .scope = "the probe",
                             .inputs = inputs,
                             .input_count = TENON_COUNT(inputs),
                             .output = &product};
    if (!backend->supports(device, &node))
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "", "it declines a product with an F32 matrix");

    struct trial trial = {.backend = backend, .device = device, .fault = fault};
    const tenon_node *const nodes[] = {&node};
    const tenon_weight *const weights[] = {&trial.weight};
    const tenon_port *const ports[] = {&trial.ports[VECTOR], &trial.ports[PRODUCT]};
    const uint32_t max_rows[] = {1, 1};
    for (uint32_t value = 0; value < VALUE_COUNT; value++)
        trial.ports[value] = (tenon_port){.size = sizeof(tenon_port), .value = value};
    trial.weight = (tenon_weight){.size = sizeof(tenon_weight),
                                  .use_count = 1,
                                  .name = "probe.weight",
                                  .type = matrix.type,
                                  .shape = matrix.shape,
                                  .uses = nodes,
                                  .mapped = trial.matrix};
    trial.segment = (tenon_segment){.size = sizeof(tenon_segment),
                                    .node_count = 1,
                                    .nodes = nodes,
                                    .weights = weights,
                                    .ports = ports,
                                    .port_count = VALUE_COUNT,
                                    .value_count = VALUE_COUNT,
                                    .max_rows = max_rows,
                                    .row_set_count = TENON_COUNT(max_rows),
                                    .max_sequences = 1,
                                    .max_length = 1};
    choose_numbers(&trial);
    tenon_program *program = NULL;
    TENON_TRY(prepare(&trial, &program));
    TENON_TRY(compute(&trial, program));
    return check(&trial);
}
