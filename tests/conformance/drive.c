#include "conformance/drive.h"

#include <string.h>

#include "conformance/mirror.h"
#include "sdk/checked.h"
#include "sdk/types/types.h"
#include "support/random.h"

#define GUARD_BYTES TENON_BUFFER_ALIGNMENT
#define NAN_FILL 0xFF
#define CHUNK_ROWS 256

/* A buffer of its own for each thing, with a guard on either side. */
struct region {
    tenon_buffer *buffer;
    uint64_t bytes;
};

struct drive {
    const struct target *target;
    const tenon_backend *backend;
    tenon_device *device;
    const struct graph *graph;
    tenon_fault *fault;
    tenon_arena arena; /* outlives the device's queue */

    struct region regions[3 * MOST_OPERANDS + 1];
    uint32_t region_count;
    tenon_weight *weights[MOST_OPERANDS];
    uint64_t weight_bytes[MOST_OPERANDS];
    tenon_state *states[MOST_OPERANDS];
    struct mirror mirrors[MOST_OPERANDS];
    tenon_port *ports[MOST_OPERANDS];
    uint32_t max_rows[ROW_SET_COUNT];
    tenon_segment segment;
    uint64_t scratch_bytes;
    tenon_program *program;
};

bool target_accepts(const struct target *target, const struct graph *graph)
{
    for (uint32_t i = 0; i < graph->node_count; i++) {
        if (!target->backend->supports(target->device, graph->nodes[i]))
            return false;
    }
    for (uint32_t i = 0; i < graph->state_count; i++) {
        tenon_fault fault = {0};
        uint64_t bytes = 0;
        if (target->backend->plan_state(target->device, &graph->states[i], &bytes, &fault) == TENON_ERR_UNSUPPORTED)
            return false;
    }
    return true;
}

static tenon_status finish_queue(const struct drive *drive)
{
    return target_finish(drive->target, drive->fault);
}

static tenon_status fill_with_nan(struct drive *drive, tenon_buffer *buffer, uint64_t offset, uint64_t bytes)
{
    const void *filling = memset(take_memory(&drive->arena, bytes, 1), NAN_FILL, bytes);
    return drive->backend->write(drive->device, buffer, offset, filling, bytes, drive->fault);
}

static tenon_status fetch(struct drive *drive, tenon_buffer *buffer, uint64_t offset, uint64_t bytes, const char **data)
{
    char *room = take_memory(&drive->arena, bytes, 1);
    *data = room;
    if (bytes > 0)
        TENON_TRY(drive->backend->read(drive->device, buffer, offset, room, bytes, drive->fault));
    return finish_queue(drive);
}

/* No bytes get no buffer. */
static tenon_status allocate(struct drive *drive, uint64_t bytes, tenon_buffer **buffer, uint64_t *offset)
{
    if (bytes == 0)
        return TENON_OK;
    const uint64_t rounded = tenon_round_up(bytes, sizeof(float));
    TENON_TRY(drive->backend->allocate(drive->device, rounded + 2 * GUARD_BYTES, buffer, drive->fault));
    drive->regions[drive->region_count++] = (struct region){*buffer, rounded};
    *offset = GUARD_BYTES;
    TENON_TRY(fill_with_nan(drive, *buffer, 0, rounded + 2 * GUARD_BYTES));
    return finish_queue(drive);
}

static const char *misaligned_copy(struct drive *drive, const tenon_weight *weight)
{
    const uint64_t bytes = tenon_type_bytes(weight->type, tenon_shape_elements(&weight->shape));
    return memcpy((char *)take_memory(&drive->arena, bytes + 1, 1) + 1, weight->mapped, bytes);
}

/* A weight is mapped, mapped at an odd address, or not mapped at all. */
static tenon_status plan_weight(struct drive *drive, uint32_t index)
{
    tenon_weight *weight = drive->weights[index] = take_memory(&drive->arena, 1, sizeof *weight);
    *weight = drive->graph->weights[index];
    uint64_t seed = drive->graph->seed + index;
    const void *const mappings[] = {weight->mapped, misaligned_copy(drive, weight), NULL};
    weight->mapped = mappings[random_below(&seed, TENON_COUNT(mappings))];

    uint64_t layout = 0;
    TENON_TRY(drive->backend->plan_weight(drive->device, weight, &layout, &drive->weight_bytes[index], drive->fault));
    weight->layout = layout;
    if (drive->weight_bytes[index] == 0 && !weight->mapped)
        return tenon_fail(drive->fault, TENON_ERR_PLUGIN, "", "it borrowed a weight that is not mapped");
    return TENON_OK;
}

static tenon_status load_weight(struct drive *drive, uint32_t index)
{
    tenon_weight *weight = drive->weights[index];
    TENON_TRY(allocate(drive, drive->weight_bytes[index], &weight->buffer, &weight->offset));
    if (!weight->buffer)
        return TENON_OK;

    const tenon_shape *shape = &weight->shape;
    const char *rows = misaligned_copy(drive, &drive->graph->weights[index]);
    const uint64_t row_bytes = tenon_type_bytes(weight->type, tenon_shape_width(shape));
    const uint64_t matrix_rows = shape->rank < 2 ? 1 : shape->dims[shape->rank - 2];
    for (uint64_t first = 0, count = 0; first < tenon_shape_rows(shape); first += count) {
        count = tenon_min(CHUNK_ROWS, matrix_rows - first % matrix_rows);
        TENON_TRY(
            drive->backend->load_weight(drive->device, weight, first, count, rows + first * row_bytes, drive->fault));
    }
    return TENON_OK;
}

static tenon_status plan(struct drive *drive)
{
    const struct graph *graph = drive->graph;
    drive->max_rows[TENON_ROWS_TOKENS] = drive->max_rows[TENON_ROWS_OUTPUTS] = scenario_most_rows(graph->scenario);
    drive->segment = (tenon_segment){
        .size = sizeof(tenon_segment),
        .node_count = graph->node_count,
        .nodes = (const tenon_node *const *)graph->nodes,
        .weights = (const tenon_weight *const *)drive->weights,
        .states = (const tenon_state *const *)drive->states,
        .ports = (const tenon_port *const *)drive->ports,
        .value_count = graph->value_count,
        .max_rows = drive->max_rows,
        .row_set_count = ROW_SET_COUNT,
        .max_sequences = SEQUENCE_COUNT,
        .max_length = scenario_longest(graph->scenario),
    };

    for (uint32_t i = 0; i < graph->weight_count; i++)
        TENON_TRY(plan_weight(drive, i));
    for (uint32_t i = 0; i < graph->state_count; i++) {
        tenon_state *state = drive->states[i] = take_memory(&drive->arena, 1, sizeof *state);
        *state = graph->states[i];
        TENON_TRY(drive->backend->plan_state(drive->device, &graph->states[i], &state->unit_bytes, drive->fault));
        drive->segment.group_count += state->kind == TENON_STATE_CACHE;
    }
    for (uint32_t i = 0; i < graph->value_count; i++) {
        if (!graph->values[i].imported && !graph->values[i].exported)
            continue;
        tenon_port *port = drive->ports[drive->segment.port_count++] = take_memory(&drive->arena, 1, sizeof *port);
        *port = (tenon_port){.size = sizeof *port, .value = i};
    }
    return drive->backend->plan_segment(drive->device, &drive->segment, &drive->scratch_bytes, drive->fault);
}

static tenon_status compile(struct drive *drive)
{
    const struct graph *graph = drive->graph;
    for (uint32_t i = 0; i < graph->weight_count; i++)
        TENON_TRY(load_weight(drive, i));
    for (uint32_t i = 0; i < graph->state_count; i++) {
        tenon_state *state = drive->states[i];
        TENON_TRY(allocate(drive, state->unit_bytes * state->unit_count, &state->buffer, &state->offset));
        drive->mirrors[i] = (struct mirror){.target = drive->target, .state = state, .index = i};
        TENON_TRY(mirror_open(&drive->mirrors[i], &drive->arena, drive->fault));
    }
    for (uint32_t i = 0; i < drive->segment.port_count; i++) {
        tenon_port *port = drive->ports[i];
        const struct value *value = &graph->values[port->value];
        TENON_TRY(allocate(drive, value_row_bytes(value) * drive->max_rows[value->operand->rows], &port->buffer,
                           &port->offset));
    }
    TENON_TRY(allocate(drive, drive->scratch_bytes, &drive->segment.scratch, &drive->segment.scratch_offset));
    return drive->backend->compile(drive->device, &drive->segment, &drive->program, drive->fault);
}

/* The scratch is other segments' between runs. */
static tenon_status write_inputs(struct drive *drive, const struct batch *batch)
{
    for (uint32_t i = 0; i < drive->segment.port_count; i++) {
        const tenon_port *port = drive->ports[i];
        const void *rows = batch->imports[port->value];
        const uint64_t bytes = batch_bytes(batch, &drive->graph->values[port->value]);
        if (rows && bytes > 0)
            TENON_TRY(drive->backend->write(drive->device, port->buffer, port->offset, rows, bytes, drive->fault));
    }
    if (!drive->segment.scratch)
        return TENON_OK;
    return fill_with_nan(drive, drive->segment.scratch, drive->segment.scratch_offset,
                         tenon_round_up(drive->scratch_bytes, sizeof(float)));
}

static tenon_status read_ports(struct drive *drive, const struct batch *batch, struct record *record)
{
    for (uint32_t i = 0; i < drive->segment.port_count; i++) {
        const tenon_port *port = drive->ports[i];
        const struct value *value = &drive->graph->values[port->value];
        const char *rows = NULL;
        TENON_TRY(fetch(drive, port->buffer, port->offset, batch_bytes(batch, value), &rows));
        if (value->exported)
            record_add(record, batch, value, rows);
        else if (memcmp(rows, batch->imports[port->value], batch_bytes(batch, value)) != 0)
            return tenon_fail(drive->fault, TENON_ERR_PLUGIN, "", "it changed an import, value %u", port->value);
    }
    return TENON_OK;
}

/* The core may move a unit of state as bytes, so after the first step they all go away and come back. */
static tenon_status shuttle_states(struct drive *drive)
{
    for (uint32_t i = 0; i < drive->graph->state_count; i++) {
        const tenon_state *state = drive->states[i];
        const uint64_t bytes = state->unit_bytes * state->unit_count;
        if (bytes == 0)
            continue;
        tenon_buffer *spare = NULL;
        TENON_TRY(drive->backend->allocate(drive->device, bytes, &spare, drive->fault));
        tenon_status status =
            drive->backend->copy(drive->device, spare, 0, state->buffer, state->offset, bytes, drive->fault);
        if (status == TENON_OK)
            status = fill_with_nan(drive, state->buffer, state->offset, bytes);
        if (status == TENON_OK)
            status = drive->backend->copy(drive->device, state->buffer, state->offset, spare, 0, bytes, drive->fault);
        const tenon_status waited = finish_queue(drive);
        drive->backend->release(drive->device, spare);
        TENON_TRY(status == TENON_OK ? waited : status);
    }
    return TENON_OK;
}

static tenon_status run_step(struct drive *drive, const struct batch *batch, struct record *record)
{
    TENON_TRY(write_inputs(drive, batch));
    const tenon_status queued = drive->backend->run(drive->device, drive->program, &batch->step, drive->fault);
    const tenon_status waited = finish_queue(drive);
    const tenon_status status = queued == TENON_OK ? waited : queued;
    for (uint32_t i = 0; status == TENON_OK && i < drive->graph->state_count; i++)
        TENON_TRY(mirror_follow(&drive->mirrors[i], batch, drive->graph->shows_states ? record : NULL, drive->fault));
    if (!batch->must_fail)
        return status == TENON_OK ? read_ports(drive, batch, record) : status;
    if (status == TENON_OK)
        return tenon_fail(drive->fault, TENON_ERR_PLUGIN, "", "the id %d gave no failure", drive->graph->stray_id);
    return TENON_OK;
}

static tenon_status check_guard(struct drive *drive, const struct region *region, uint64_t offset)
{
    const char *guard = NULL;
    TENON_TRY(fetch(drive, region->buffer, offset, GUARD_BYTES, &guard));
    for (size_t i = 0; i < GUARD_BYTES; i++) {
        if ((unsigned char)guard[i] != NAN_FILL)
            return tenon_fail(drive->fault, TENON_ERR_PLUGIN, "", "it wrote outside a region of %zu bytes",
                              (size_t)region->bytes);
    }
    return TENON_OK;
}

static tenon_status run_scenario(struct drive *drive, uint32_t only, struct record *record)
{
    TENON_TRY(plan(drive));
    TENON_TRY(compile(drive));
    for (uint32_t step = 0; step < drive->graph->scenario->step_count; step++) {
        const struct batch *batch = batch_make(&drive->arena, drive->graph, step, only);
        if (batch)
            TENON_TRY(run_step(drive, batch, record));
        if (step == 0)
            TENON_TRY(shuttle_states(drive));
        for (uint32_t i = 0; step == 1 && i < drive->graph->state_count; i++)
            TENON_TRY(mirror_restore(&drive->mirrors[i], drive->fault));
    }
    for (uint32_t i = 0; i < drive->region_count; i++) {
        TENON_TRY(check_guard(drive, &drive->regions[i], 0));
        TENON_TRY(check_guard(drive, &drive->regions[i], GUARD_BYTES + drive->regions[i].bytes));
    }
    return TENON_OK;
}

tenon_status target_record(const struct target *target, const struct graph *graph, uint32_t only, struct record *record,
                           tenon_fault *fault)
{
    struct drive drive = {
        .target = target, .backend = target->backend, .device = target->device, .graph = graph, .fault = fault};
    const tenon_status status = run_scenario(&drive, only, record);

    /* After a failure the queue may still hold host memory. The first fault is the one to keep. */
    tenon_fault later = {0};
    drive.fault = &later;
    finish_queue(&drive);
    if (drive.program)
        drive.backend->free_program(drive.device, drive.program);
    for (uint32_t i = 0; i < drive.region_count; i++)
        drive.backend->release(drive.device, drive.regions[i].buffer);
    tenon_arena_free(&drive.arena);
    return status;
}
