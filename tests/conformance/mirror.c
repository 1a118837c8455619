#include "conformance/mirror.h"

#include <math.h>
#include <string.h>

#include "conformance/reference/reference.h"
#include "sdk/state.h"
#include "support/random.h"

static size_t plain_bytes(const tenon_state *state)
{
    return tenon_plain_unit_bytes(state) * state->unit_count;
}

/* An entry is a token of a cache, or a slot. */
static size_t entry_bytes(const tenon_state *state)
{
    return state->kind == TENON_STATE_CACHE ? tenon_plain_token_bytes(state) : tenon_plain_unit_bytes(state);
}

static void export_units(const struct mirror *mirror, char *plain)
{
    const tenon_state *state = mirror->state;
    const struct target *target = mirror->target;
    for (size_t i = 0; i < state->unit_count; i++) {
        const char *unit = mirror->units + i * state->unit_bytes;
        char *to = plain + i * tenon_plain_unit_bytes(state);
        if (target->backend->export_unit)
            target->backend->export_unit(target->device, state, unit, to);
        else
            memcpy(to, unit, state->unit_bytes);
    }
}

static void import_units(const struct mirror *mirror, const char *plain)
{
    const tenon_state *state = mirror->state;
    const struct target *target = mirror->target;
    memset(mirror->units, 0xFF, state->unit_bytes * state->unit_count);
    for (size_t i = 0; i < state->unit_count; i++) {
        char *unit = mirror->units + i * state->unit_bytes;
        const char *from = plain + i * tenon_plain_unit_bytes(state);
        if (target->backend->import_unit)
            target->backend->import_unit(target->device, state, from, unit);
        else
            memcpy(unit, from, state->unit_bytes);
    }
}

static tenon_status fetch_plain(const struct mirror *mirror, char *plain, tenon_fault *fault)
{
    const tenon_state *state = mirror->state;
    const struct target *target = mirror->target;
    if (state->buffer)
        TENON_TRY(target->backend->read(target->device, state->buffer, state->offset, mirror->units,
                                        state->unit_bytes * state->unit_count, fault));
    TENON_TRY(target_finish(target, fault));
    export_units(mirror, plain);
    return TENON_OK;
}

static tenon_status check_round_trip(const struct mirror *mirror, tenon_fault *fault)
{
    const size_t bytes = plain_bytes(mirror->state);
    uint64_t seed = bytes;
    for (size_t i = 0; i + sizeof seed <= bytes; i += sizeof seed)
        memcpy(mirror->plain + i, &(uint64_t){random_bits(&seed)}, sizeof seed);
    import_units(mirror, mirror->plain);
    export_units(mirror, mirror->fresh);
    if (memcmp(mirror->plain, mirror->fresh, bytes) != 0)
        return tenon_fail(fault, TENON_ERR_PLUGIN, "", "exporting state %u doesn't give back what was imported",
                          mirror->index);
    return TENON_OK;
}

static char *take_unaligned(tenon_arena *arena, size_t bytes)
{
    return (char *)take_memory(arena, bytes + 1, 1) + 1;
}

tenon_status mirror_open(struct mirror *mirror, tenon_arena *arena, tenon_fault *fault)
{
    const tenon_state *state = mirror->state;
    const tenon_backend *backend = mirror->target->backend;
    if (!backend->export_unit != !backend->import_unit)
        return tenon_fail(fault, TENON_ERR_PLUGIN, "", "it has only one of export_unit() and import_unit()");
    if (!backend->export_unit && state->unit_bytes != tenon_plain_unit_bytes(state))
        return tenon_fail(fault, TENON_ERR_PLUGIN, "", "its units are not plain, and it has no export_unit()");

    mirror->units = take_unaligned(arena, state->unit_bytes * state->unit_count);
    mirror->plain = take_unaligned(arena, plain_bytes(state));
    mirror->fresh = take_unaligned(arena, plain_bytes(state));
    mirror->floats = take_memory(arena, reference_unit_floats(state) + state->type->block_weights, sizeof(float));
    TENON_TRY(check_round_trip(mirror, fault));
    return fetch_plain(mirror, mirror->plain, fault);
}

/* Decodes a key or a value. False if it is not padded with zeros, which a scale of NaN hides. */
static bool decode_row(const tenon_type *type, const char *row, size_t size, float *floats)
{
    const size_t blocks = tenon_plain_row_bytes(type, size) / type->block_bytes;
    type->decode(row, blocks, floats);
    for (size_t i = size; i < blocks * type->block_weights; i++) {
        if (floats[i] != 0 && !isnan(floats[size - 1]))
            return false;
    }
    return true;
}

static tenon_status record_entry(const struct mirror *mirror, const char *entry, uint32_t sequence,
                                 struct record *record, tenon_fault *fault)
{
    const tenon_state *state = mirror->state;
    if (state->kind == TENON_STATE_RECURRENT) {
        memcpy(mirror->floats, entry, entry_bytes(state));
        record_add_state(record, mirror->index, sequence, mirror->floats, reference_unit_floats(state));
        return TENON_OK;
    }

    const size_t heads = state->shape.dims[0];
    for (size_t row = 0; row < 2 * heads; row++) {
        const size_t size = state->shape.dims[row < heads ? 1 : 2];
        if (!decode_row(state->type, entry, size, mirror->floats))
            return tenon_fail(fault, TENON_ERR_PLUGIN, "", "a row of state %u is not padded with zeros", mirror->index);
        record_add_state(record, mirror->index, sequence, mirror->floats, size);
        entry += tenon_plain_row_bytes(state->type, size);
    }
    return TENON_OK;
}

/* Takes an entry that the step wrote into the copy. */
static tenon_status take_entry(const struct mirror *mirror, size_t place, uint32_t sequence, struct record *record,
                               tenon_fault *fault)
{
    const size_t bytes = entry_bytes(mirror->state);
    const char *entry = memcpy(mirror->plain + place * bytes, mirror->fresh + place * bytes, bytes);
    return record ? record_entry(mirror, entry, sequence, record, fault) : TENON_OK;
}

tenon_status mirror_follow(struct mirror *mirror, const struct batch *batch, struct record *record, tenon_fault *fault)
{
    const tenon_state *state = mirror->state;
    TENON_TRY(fetch_plain(mirror, mirror->fresh, fault));
    for (uint32_t s = 0; s < batch->step.sequence_count; s++) {
        uint64_t entry = 0;
        for (uint32_t n = 0; batch_written_entry(batch, state, s, n, &entry); n++)
            TENON_TRY(take_entry(mirror, entry, batch->sequences[s], record, fault));
    }
    if (memcmp(mirror->plain, mirror->fresh, plain_bytes(state)) != 0)
        return tenon_fail(fault, TENON_ERR_PLUGIN, "",
                          "it changed a token or slot of state %u that it was not to write", mirror->index);
    return TENON_OK;
}

tenon_status mirror_restore(const struct mirror *mirror, tenon_fault *fault)
{
    const tenon_state *state = mirror->state;
    const struct target *target = mirror->target;
    import_units(mirror, mirror->plain);
    if (state->buffer)
        TENON_TRY(target->backend->write(target->device, state->buffer, state->offset, mirror->units,
                                         state->unit_bytes * state->unit_count, fault));
    return target_finish(target, fault);
}
