/* Everything is checked before the sequence is touched. */
#include <inttypes.h>
#include <string.h>

#include "engine/results.h"
#include "engine/saved/format.h"
#include "model/source.h"
#include "sdk/checked.h"
#include "sdk/checksum.h"
#include "sdk/state.h"
#include "sdk/types/types.h"
#include "state/rewind.h"

#define RECOMPUTE "compute the sequence again"

static tenon_status check_whole(const char *saved, uint64_t bytes, struct saved_header *header, tenon_fault *fault)
{
    uint64_t checksum = 0;
    if (bytes < sizeof header->magic || memcmp(saved, SAVED_MAGIC, sizeof header->magic) != 0)
        return tenon_fail(fault, TENON_ERR_INVALID, "give what tenon_sequence_save() made",
                          "this is no saved sequence");
    if (bytes < sizeof *header + sizeof checksum)
        return tenon_fail(fault, TENON_ERR_DAMAGED, RECOMPUTE, "the saved sequence ends inside its header");
    memcpy(header, saved, sizeof *header);
    if (header->version != SAVED_VERSION)
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "upgrade tenon, or " RECOMPUTE,
                          "the saved sequence has format version %u, but this tenon reads only %d", header->version,
                          SAVED_VERSION);
    if (header->bytes != bytes)
        return tenon_fail(fault, TENON_ERR_DAMAGED, "give all of it and no more, or " RECOMPUTE,
                          "the saved sequence should have %" PRIu64 " bytes, but has %" PRIu64, header->bytes, bytes);
    memcpy(&checksum, saved + bytes - sizeof checksum, sizeof checksum);
    if (checksum != tenon_checksum(saved, bytes - sizeof checksum, 0))
        return tenon_fail(fault, TENON_ERR_DAMAGED, RECOMPUTE, "the saved sequence does not match its checksum");
    return TENON_OK;
}

static tenon_status check_context(const tenon_context *context, const struct saved_header *header, tenon_fault *fault)
{
    const struct saved_header own = saved_header_for(context);
    if (header->model_digest != own.model_digest)
        return tenon_fail(fault, TENON_ERR_INVALID, "open the very file that it was saved with, or " RECOMPUTE,
                          "the sequence was saved for another model than %s", source_path(context->model->source));
    if (header->layout_digest != own.layout_digest)
        return tenon_fail(fault, TENON_ERR_INVALID, "use the plugin that it was saved with, or " RECOMPUTE,
                          "the sequence was saved with an architecture plugin that keeps other state");
    if (header->kv_type != own.kv_type) {
        const tenon_type *type = tenon_type_by_id(header->kv_type);
        return tenon_fail(fault, TENON_ERR_INVALID, "create the context with that kv_type",
                          "the sequence was saved with a cache in %s, but the context's is in %s",
                          type ? type->name : "an unknown type", context->plan.capacity.kv_type->name);
    }
    if (header->length > tenon_context_length(context))
        return tenon_fail(fault, TENON_ERR_LIMIT, "use a longer context (-c)",
                          "the saved sequence has %u tokens, but the context holds %u", header->length,
                          tenon_context_length(context));
    return TENON_OK;
}

static bool stretches_are_sound(const tenon_context *context, const struct saved_header *header, const char *next)
{
    uint64_t left = header->bytes - sizeof *header - sizeof(uint64_t);
    uint32_t start = 0;
    for (uint32_t s = 0; s < header->stretch_count; s++) {
        struct saved_stretch stretch;
        if (left < sizeof stretch)
            return false;
        memcpy(&stretch, next, sizeof stretch);
        if (stretch.end <= start || stretch.end > header->length ||
            (stretch.purpose >= CHECKPOINT_PURPOSE_COUNT && stretch.purpose != NO_CHECKPOINT))
            return false;
        const uint64_t bytes = saved_stretch_bytes(context, start, stretch.end);
        if (bytes > left)
            return false;
        next += bytes;
        left -= bytes;
        start = stretch.end;
    }
    return left == 0 && start == header->length;
}

struct restorer {
    tenon_context *context;
    struct sequence *sequence;
    struct unit_room room;
    const char *next;
};

static void get(struct restorer *restorer, void *to, uint64_t bytes)
{
    memcpy(to, restorer->next, bytes);
    restorer->next += bytes;
}

static tenon_status restore_cache(struct restorer *restorer, uint32_t index, uint32_t end, tenon_fault *fault)
{
    const tenon_state *state = units_state(restorer->context, index);
    const uint32_t *pages = restorer->sequence->tables[state->group].pages;
    const uint64_t token_bytes = tenon_plain_token_bytes(state);
    for (uint32_t token = saved_first_token(state, restorer->sequence->length, end); token < end;) {
        const uint32_t page = pages[token / PAGE_TOKENS];
        const uint32_t offset = token % PAGE_TOKENS;
        const uint32_t count = (uint32_t)tenon_min(PAGE_TOKENS - offset, end - token);
        if (offset > 0) /* the page may begin with the stretch before */
            TENON_TRY(units_read(restorer->context, index, page, &restorer->room, fault));
        get(restorer, restorer->room.plain + offset * token_bytes, count * token_bytes);
        TENON_TRY(units_write(restorer->context, index, page, &restorer->room, fault));
        token += count;
    }
    return TENON_OK;
}

static tenon_status restore_states(struct restorer *restorer, uint32_t end, tenon_fault *fault)
{
    for (uint32_t i = 0; i < restorer->context->state_count; i++) {
        const tenon_state *state = units_state(restorer->context, i);
        if (state && state->kind == TENON_STATE_CACHE) {
            TENON_TRY(restore_cache(restorer, i, end, fault));
        } else if (state) {
            get(restorer, restorer->room.plain, tenon_plain_unit_bytes(state));
            TENON_TRY(units_write(restorer->context, i, restorer->sequence->next_slot, &restorer->room, fault));
        }
    }
    return TENON_OK;
}

static tenon_status restore_stretch(struct restorer *restorer, tenon_fault *fault)
{
    struct sequences *sequences = &restorer->context->sequences;
    struct sequence *sequence = restorer->sequence;
    struct saved_stretch stretch;
    get(restorer, &stretch, sizeof stretch);
    const uint32_t count = stretch.end - sequence->length;
    const char *tokens = restorer->next;
    restorer->next += count * sizeof *sequence->tokens;

    sequence_begin_leap(sequences, sequence, count);
    const tenon_status status = restore_states(restorer, stretch.end, fault);
    sequence_commit_step(sequences, sequence, tokens, count);
    if (stretch.purpose != NO_CHECKPOINT)
        sequence_checkpoint(sequences, sequence, stretch.end, stretch.purpose);
    return status;
}

static tenon_status restore(struct restorer *restorer, uint32_t index, const struct saved_header *header,
                            tenon_fault *fault)
{
    struct sequences *sequences = &restorer->context->sequences;
    TENON_TRY(context_idle_sequence(restorer->context, index, &restorer->sequence, fault));
    TENON_TRY(unit_room_create(&restorer->room, restorer->context, fault));
    sequence_truncate(sequences, restorer->sequence, 0);
    tenon_status status = TENON_OK;
    for (uint32_t s = 0; s < header->stretch_count && status == TENON_OK; s++)
        status = restore_stretch(restorer, fault);
    if (status != TENON_OK)
        sequence_truncate(sequences, restorer->sequence, 0);
    return status;
}

static tenon_status check_and_restore(tenon_context *context, uint32_t sequence, const char *saved, uint64_t bytes,
                                      tenon_fault *fault)
{
    struct saved_header header = {0};
    TENON_TRY(check_whole(saved, bytes, &header, fault));
    TENON_TRY(check_context(context, &header, fault));
    struct restorer restorer = {.context = context, .next = saved + sizeof header};
    if (!stretches_are_sound(context, &header, restorer.next))
        return tenon_fail(fault, TENON_ERR_DAMAGED, RECOMPUTE, "the parts of the saved sequence don't add up");

    TENON_TRY(context_enter(context, fault));
    const tenon_status status = restore(&restorer, sequence, &header, fault);
    context_unlock(context);
    unit_room_free(&restorer.room);
    return status;
}

tenon_status tenon_sequence_restore(tenon_context *context, uint32_t sequence, const void *saved, uint64_t bytes,
                                    tenon_error **error)
{
    if (!context || !saved)
        return refuse_null(__func__, error);
    tenon_fault fault = {0};
    return conclude(check_and_restore(context, sequence, saved, bytes, &fault), &fault, error);
}
