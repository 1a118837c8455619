#include "engine/units.h"

#include "sdk/checked.h"
#include "sdk/os/memory.h"
#include "sdk/state.h"

static const tenon_state *kept_state(const tenon_context *context, enum pass keeper, uint32_t index)
{
    const tenon_state *state = &context->plan.states[index];
    return state->buffer && context->model->network.graph.state_origins[index].keeper == keeper ? state : NULL;
}

const tenon_state *units_state(const tenon_context *context, uint32_t index)
{
    return kept_state(context, PASS_MODEL, index);
}

static const struct device *device_of(const tenon_context *context, uint32_t index)
{
    const struct network *network = &context->model->network;
    return &network->devices.list[network->placement.state_devices[index]];
}

static uint64_t offset_of(const tenon_state *state, uint32_t unit)
{
    return state->offset + unit * state->unit_bytes;
}

/* Waits for what was just queued, even if queueing failed. */
static tenon_status finish(const struct device *device, tenon_status status, tenon_fault *fault)
{
    tenon_fault later = {0};
    if (status == TENON_OK)
        return device_finish(device, fault);
    device_finish(device, &later);
    return device_blame(device, status, fault);
}

struct kept_pages {
    const tenon_context *context;
    enum pass keeper;
};

static tenon_status copy_page(void *user, uint32_t group, uint32_t to, uint32_t from, tenon_fault *fault)
{
    const struct kept_pages *pages = user;
    const tenon_context *context = pages->context;
    for (uint32_t i = 0; i < context->state_count; i++) {
        const tenon_state *state = kept_state(context, pages->keeper, i);
        if (!state || state->kind != TENON_STATE_CACHE || state->group != group)
            continue;
        const struct device *device = device_of(context, i);
        const tenon_status status =
            device->backend->copy(device->handle, state->buffer, offset_of(state, to), state->buffer,
                                  offset_of(state, from), state->unit_bytes, fault);
        TENON_TRY(finish(device, status, fault));
    }
    return TENON_OK;
}

tenon_status units_unshare(const tenon_context *context, enum pass keeper, struct sequences *sequences,
                           struct sequence *sequence, tenon_fault *fault)
{
    struct kept_pages pages = {.context = context, .keeper = keeper};
    return sequence_unshare(sequences, sequence, &(struct page_copier){.copy = copy_page, .user = &pages}, fault);
}

tenon_status unit_room_create(struct unit_room *room, const tenon_context *context, tenon_fault *fault)
{
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < context->state_count; i++) {
        const tenon_state *state = units_state(context, i);
        if (state)
            bytes = tenon_max(bytes, tenon_max(state->unit_bytes, tenon_plain_unit_bytes(state)));
    }
    room->plain = tenon_allocate(bytes, 1);
    room->native = tenon_allocate(bytes, 1);
    return room->plain && room->native ? TENON_OK : tenon_fail_memory(fault, "a page of the cache");
}

void unit_room_free(struct unit_room *room)
{
    tenon_free(room->plain);
    tenon_free(room->native);
}

/* A backend that cannot translate its units has to keep them plain. */
static tenon_status check_layout(const struct device *device, const tenon_state *state, tenon_fault *fault)
{
    if (device->backend->export_unit || state->unit_bytes >= tenon_plain_unit_bytes(state))
        return TENON_OK;
    return device_blame(device,
                        tenon_fail(fault, TENON_ERR_PLUGIN, TENON_REMEDY_BACKEND,
                                   "its state is not in the plain layout, and it has no export_unit()"),
                        fault);
}

tenon_status units_read(const tenon_context *context, uint32_t index, uint32_t unit, const struct unit_room *room,
                        tenon_fault *fault)
{
    const tenon_state *state = units_state(context, index);
    const struct device *device = device_of(context, index);
    const tenon_backend *backend = device->backend;
    TENON_TRY(check_layout(device, state, fault));
    char *to = backend->export_unit ? room->native : room->plain;
    TENON_TRY(finish(device,
                     backend->read(device->handle, state->buffer, offset_of(state, unit), to, state->unit_bytes, fault),
                     fault));
    if (backend->export_unit)
        backend->export_unit(device->handle, state, room->native, room->plain);
    return TENON_OK;
}

tenon_status units_write(const tenon_context *context, uint32_t index, uint32_t unit, const struct unit_room *room,
                         tenon_fault *fault)
{
    const tenon_state *state = units_state(context, index);
    const struct device *device = device_of(context, index);
    const tenon_backend *backend = device->backend;
    TENON_TRY(check_layout(device, state, fault));
    if (backend->import_unit)
        backend->import_unit(device->handle, state, room->plain, room->native);
    const char *from = backend->import_unit ? room->native : room->plain;
    return finish(device,
                  backend->write(device->handle, state->buffer, offset_of(state, unit), from, state->unit_bytes, fault),
                  fault);
}
