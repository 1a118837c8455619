#include "graph/executor.h"

#include "sdk/fault.h"
#include "sdk/os/memory.h"

static const struct device *device_at(const struct executor *executor, uint32_t index)
{
    return &executor->network->devices.list[index];
}

static uint64_t context_bytes(const struct executor *executor, uint32_t device)
{
    const struct usage usage = plan_usage(executor->plan, executor->network, device);
    return usage_of_context(&usage);
}

static tenon_status compile_stage(const struct executor *executor, struct stage *stage, tenon_fault *fault)
{
    tenon_segment *segment = &stage->segment;
    segment->scratch = executor->scratch_buffers[stage->device];
    for (uint32_t p = 0; p < segment->port_count; p++)
        ((tenon_port *)segment->ports[p])->buffer = segment->scratch;

    const struct device *device = device_at(executor, stage->device);
    tenon_program *program = NULL;
    TENON_TRY(device_blame(device, device->backend->compile(device->handle, segment, &program, fault), fault));
    stage->program = program;
    return TENON_OK;
}

tenon_status executor_create(struct executor *executor, struct network *network, struct plan *plan, tenon_fault *fault)
{
    executor->network = network;
    executor->plan = plan;
    for (uint32_t d = 0; d < network->devices.count; d++)
        network->context_bytes[d] += context_bytes(executor, d);
    executor->staging = tenon_allocate(plan->staging_bytes, 1);
    if (!executor->staging)
        return tenon_fail_memory(fault, "values that pass between devices");
    for (uint32_t d = 0; d < network->devices.count; d++) {
        TENON_TRY(device_allocate(device_at(executor, d), plan->state_bytes[d], &executor->state_buffers[d], fault));
        TENON_TRY(
            device_allocate(device_at(executor, d), plan->scratch_bytes[d], &executor->scratch_buffers[d], fault));
    }
    for (uint32_t i = 0; i < network->graph.state_count; i++) {
        const uint8_t device = network->placement.state_devices[i];
        plan->states[i].buffer = device == NO_DEVICE ? NULL : executor->state_buffers[device];
    }
    for (enum pass pass = PASS_MODEL; pass < PASS_COUNT; pass++) {
        const struct schedule *schedule = &plan->passes[pass].schedule;
        for (uint32_t s = 0; s < schedule->stage_count; s++)
            TENON_TRY(compile_stage(executor, &schedule->stages[s], fault));
    }
    return TENON_OK;
}

static void free_programs(const struct executor *executor, const struct schedule *schedule)
{
    for (uint32_t s = 0; s < schedule->stage_count; s++) {
        const struct stage *stage = &schedule->stages[s];
        const struct device *device = device_at(executor, stage->device);
        if (stage->program)
            device->backend->free_program(device->handle, stage->program);
    }
}

void executor_free(struct executor *executor)
{
    if (!executor->plan)
        return;
    for (enum pass pass = PASS_MODEL; pass < PASS_COUNT; pass++)
        free_programs(executor, &executor->plan->passes[pass].schedule);
    for (uint32_t d = 0; d < executor->network->devices.count; d++) {
        device_release(device_at(executor, d), &executor->state_buffers[d]);
        device_release(device_at(executor, d), &executor->scratch_buffers[d]);
        executor->network->context_bytes[d] -= context_bytes(executor, d);
    }
    tenon_free(executor->staging);
    *executor = (struct executor){0};
}

static tenon_status read_rows(const struct executor *executor, const struct port *port, uint32_t first, uint32_t count,
                              void *to, tenon_fault *fault)
{
    const struct device *device = device_at(executor, port->device);
    const uint64_t offset = port->port.offset + first * port->row_bytes;
    return device_blame(
        device, device->backend->read(device->handle, port->port.buffer, offset, to, count * port->row_bytes, fault),
        fault);
}

static tenon_status write_rows(const struct executor *executor, const struct port *port, uint32_t count,
                               const void *from, tenon_fault *fault)
{
    const struct device *device = device_at(executor, port->device);
    const uint64_t bytes = count * port->row_bytes;
    return device_blame(
        device, device->backend->write(device->handle, port->port.buffer, port->port.offset, from, bytes, fault),
        fault);
}

static tenon_status run_transfer(const struct executor *executor, const struct transfer *transfer,
                                 const struct step_work *work, tenon_fault *fault)
{
    const struct port *to = transfer->to;
    const uint32_t count = work->step->rows[to->rows]->count;
    if (count == 0)
        return TENON_OK;
    if (!transfer->from && !work->inputs[to->port.value])
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "upgrade tenon", "the %s asks for an input that nothing gives",
                          pass_name(work->pass));
    if (!transfer->from)
        return write_rows(executor, to, count, work->inputs[to->port.value], fault);

    TENON_TRY(read_rows(executor, transfer->from, 0, count, executor->staging, fault));
    TENON_TRY(device_finish(device_at(executor, transfer->from->device), fault));
    TENON_TRY(write_rows(executor, to, count, executor->staging, fault));
    return device_finish(device_at(executor, to->device), fault);
}

static tenon_status queue_step(const struct executor *executor, const struct step_work *work, tenon_fault *fault)
{
    const uint32_t token_count = work->step->rows[TENON_ROWS_TOKENS]->count;
    const struct pass_plan *pass = &executor->plan->passes[work->pass];
    for (struct sparse_table *table = executor->network->weights.open_tables; table; table = table->next) {
        if (table->outputs & pass->outputs)
            TENON_TRY(sparse_table_fetch(table, work->inputs[INPUT_TOKENS], token_count, fault));
    }

    const struct schedule *schedule = &pass->schedule;
    for (uint32_t s = 0; s < schedule->stage_count; s++) {
        const struct stage *stage = &schedule->stages[s];
        for (uint32_t t = 0; t < stage->transfer_count; t++)
            TENON_TRY(run_transfer(executor, &stage->transfers[t], work, fault));
        const struct device *device = device_at(executor, stage->device);
        TENON_TRY(device_blame(device, device->backend->run(device->handle, stage->program, work->step, fault), fault));
    }
    for (uint32_t r = 0; r < work->read_count; r++) {
        const struct logit_read *read = &work->reads[r];
        TENON_TRY(
            read_rows(executor, schedule->outputs[read->output], read->first_row, read->row_count, read->to, fault));
    }
    return TENON_OK;
}

tenon_status executor_run(const struct executor *executor, const struct step_work *work, tenon_fault *fault)
{
    tenon_status status = queue_step(executor, work, fault);
    for (uint32_t d = 0; d < executor->network->devices.count; d++) {
        if (status == TENON_OK) {
            status = device_finish(device_at(executor, d), fault);
        } else {
            tenon_fault later = {0};
            device_finish(device_at(executor, d), &later);
        }
    }
    return status;
}
