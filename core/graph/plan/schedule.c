#include "graph/plan/schedule.h"

#include "sdk/bytes.h"
#include "sdk/checked.h"
#include "sdk/shape.h"

#define BEYOND_LAST_STAGE UINT32_MAX

struct value_life {
    uint32_t last_stage; /* that reads it */
    uint32_t seen_until; /* one more than the latest stage that made it or has it as a port */
    const struct port *origin;
    const struct port *ports; /* a list, with at most one on each device */
};

struct scheduling {
    struct schedule *schedule;
    const uint32_t *max_rows;
    tenon_arena *arena;
    struct value_life *lives;
    tenon_bytes vacant;    /* of const struct port *: room that nothing reads any more */
    tenon_bytes ports;     /* of const struct port *: the current stage's */
    tenon_bytes transfers; /* of struct transfer: likewise */
};

static uint32_t count_stages(const struct network *network, uint32_t outputs)
{
    uint32_t count = 0;
    uint8_t device = NO_DEVICE;
    for (uint32_t n = 0; n < network->graph.node_count; n++) {
        if (!(network->graph.nodes[n]->outputs & outputs))
            continue;
        count += network->placement.node_devices[n] != device;
        device = network->placement.node_devices[n];
    }
    return count;
}

static bool cut_stages(struct scheduling *scheduling, const struct network *network, uint32_t outputs)
{
    const struct graph *graph = &network->graph;
    struct schedule *schedule = scheduling->schedule;
    const tenon_node **next = tenon_arena_allocate(scheduling->arena, graph->node_count, sizeof *next);
    schedule->stages =
        tenon_arena_allocate(scheduling->arena, count_stages(network, outputs), sizeof *schedule->stages);
    if (!next || !schedule->stages)
        return false;

    struct stage *stage = NULL;
    for (uint32_t n = 0; n < graph->node_count; n++) {
        if (!(graph->nodes[n]->outputs & outputs))
            continue;
        const uint8_t device = network->placement.node_devices[n];
        if (!stage || stage->device != device) {
            stage = &schedule->stages[schedule->stage_count++];
            *stage = (struct stage){.segment.nodes = next, .device = device};
        }
        const tenon_node *node = &graph->nodes[n]->node;
        *next++ = node;
        stage->segment.node_count++;
        for (uint32_t i = 0; i < node->input_count; i++) {
            if (node->inputs[i]->kind == TENON_OPERAND_VALUE)
                scheduling->lives[node->inputs[i]->index].last_stage = schedule->stage_count - 1;
        }
    }
    for (uint32_t output = 0; output < graph->output_count; output++) {
        if (outputs & 1U << output)
            scheduling->lives[graph->outputs[output].value->index].last_stage = BEYOND_LAST_STAGE;
    }
    return true;
}

static uint64_t port_bytes(const struct scheduling *scheduling, const struct port *port)
{
    return port->row_bytes * scheduling->max_rows[port->rows];
}

/* Layers repeat, so room of exactly the right size is usually vacant. */
static uint64_t find_room(struct scheduling *scheduling, const struct port *port)
{
    const struct port **vacant = (const struct port **)scheduling->vacant.data;
    const size_t count = scheduling->vacant.length / sizeof *vacant;
    for (size_t i = 0; i < count; i++) {
        const struct port *old = vacant[i];
        if (old->device == port->device && port_bytes(scheduling, old) == port_bytes(scheduling, port)) {
            vacant[i] = vacant[count - 1];
            tenon_bytes_truncate(&scheduling->vacant, (count - 1) * sizeof *vacant);
            return old->port.offset;
        }
    }
    return reserve_bytes(&scheduling->schedule->port_bytes[port->device], port_bytes(scheduling, port));
}

static const struct port *open_port(struct scheduling *scheduling, const tenon_operand *value, uint8_t device)
{
    struct port *port = tenon_arena_allocate(scheduling->arena, 1, sizeof *port);
    if (!port)
        return NULL;
    *port = (struct port){.port = {.size = sizeof port->port, .value = value->index},
                          .row_bytes = tenon_shape_elements(&value->shape) * value->type->block_bytes,
                          .rows = value->rows,
                          .device = device,
                          .next = scheduling->lives[value->index].ports};
    port->port.offset = find_room(scheduling, port);
    scheduling->lives[value->index].ports = port;
    return port;
}

static bool import_value(struct scheduling *scheduling, const tenon_operand *value, uint32_t stage, uint8_t device)
{
    struct value_life *life = &scheduling->lives[value->index];
    if (life->seen_until > stage)
        return true;
    life->seen_until = stage + 1;
    const struct port *port = life->ports;
    while (port && port->device != device)
        port = port->next;
    if (!port) {
        port = open_port(scheduling, value, device);
        const struct transfer transfer = {.from = life->origin, .to = port};
        if (!port || !tenon_bytes_append(&scheduling->transfers, &transfer, sizeof transfer))
            return false;
        uint64_t *staging_bytes = &scheduling->schedule->staging_bytes;
        if (transfer.from)
            *staging_bytes = tenon_max(*staging_bytes, port_bytes(scheduling, port));
    }
    return tenon_bytes_append(&scheduling->ports, &port, sizeof port);
}

static bool export_value(struct scheduling *scheduling, const tenon_operand *value, uint32_t stage, uint8_t device)
{
    struct value_life *life = &scheduling->lives[value->index];
    life->seen_until = stage + 1;
    if (life->last_stage <= stage)
        return true;
    life->origin = open_port(scheduling, value, device);
    return life->origin && tenon_bytes_append(&scheduling->ports, &life->origin, sizeof life->origin);
}

static bool vacate_ports(struct scheduling *scheduling, const tenon_segment *segment, uint32_t stage)
{
    for (uint32_t p = 0; p < segment->port_count; p++) {
        const struct value_life *life = &scheduling->lives[segment->ports[p]->value];
        for (const struct port *port = life->ports; port && life->last_stage == stage; port = port->next)
            tenon_bytes_append(&scheduling->vacant, &port, sizeof port);
    }
    return !scheduling->vacant.failed;
}

static bool connect_stage(struct scheduling *scheduling, uint32_t index)
{
    struct stage *stage = &scheduling->schedule->stages[index];
    tenon_segment *segment = &stage->segment;
    tenon_bytes_truncate(&scheduling->ports, 0);
    tenon_bytes_truncate(&scheduling->transfers, 0);
    for (uint32_t n = 0; n < segment->node_count; n++) {
        const tenon_node *node = segment->nodes[n];
        for (uint32_t i = 0; i < node->input_count; i++) {
            if (node->inputs[i]->kind == TENON_OPERAND_VALUE &&
                !import_value(scheduling, node->inputs[i], index, stage->device))
                return false;
        }
        if (node->output->kind == TENON_OPERAND_VALUE && !export_value(scheduling, node->output, index, stage->device))
            return false;
    }
    segment->ports = tenon_arena_copy(scheduling->arena, scheduling->ports.data, scheduling->ports.length);
    segment->port_count = (uint32_t)(scheduling->ports.length / sizeof *segment->ports);
    stage->transfers = tenon_arena_copy(scheduling->arena, scheduling->transfers.data, scheduling->transfers.length);
    stage->transfer_count = (uint32_t)(scheduling->transfers.length / sizeof *stage->transfers);
    return segment->ports && stage->transfers && vacate_ports(scheduling, segment, index);
}

tenon_status schedule_create(struct schedule *schedule, const struct network *network, uint32_t outputs,
                             const uint32_t *max_rows, tenon_arena *arena, tenon_fault *fault)
{
    struct scheduling scheduling = {
        .schedule = schedule,
        .max_rows = max_rows,
        .arena = arena,
        .lives = tenon_arena_allocate(arena, network->graph.value_count, sizeof *scheduling.lives),
    };
    bool made = scheduling.lives && cut_stages(&scheduling, network, outputs);
    for (uint32_t s = 0; made && s < schedule->stage_count; s++)
        made = connect_stage(&scheduling, s);
    tenon_bytes_free(&scheduling.vacant);
    tenon_bytes_free(&scheduling.ports);
    tenon_bytes_free(&scheduling.transfers);
    if (!made)
        return tenon_fail_memory(fault, "the schedule");
    for (uint32_t output = 0; output < network->graph.output_count; output++) {
        if (outputs & 1U << output)
            schedule->outputs[output] = scheduling.lives[network->graph.outputs[output].value->index].origin;
    }
    return TENON_OK;
}
