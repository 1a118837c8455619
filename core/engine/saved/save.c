#include <inttypes.h>
#include <string.h>

#include "engine/results.h"
#include "engine/saved/format.h"
#include "sdk/checked.h"
#include "sdk/checksum.h"
#include "sdk/state.h"

struct saver {
    const tenon_context *context;
    const struct sequence *sequence;
    struct unit_room room;
    char *next;
};

static void put(struct saver *saver, const void *from, uint64_t bytes)
{
    memcpy(saver->next, from, bytes);
    saver->next += bytes;
}

static uint32_t stretch_count(const struct sequence *sequence)
{
    const uint32_t count = sequence->checkpoint_count;
    return count + (sequence->length > (count > 0 ? sequence->checkpoints[count - 1].length : 0));
}

/* After the checkpoints comes the sequence as it is now. */
static struct checkpoint stretch_end(const struct sequence *sequence, uint32_t index)
{
    if (index < sequence->checkpoint_count)
        return sequence->checkpoints[index];
    return (struct checkpoint){.length = sequence->length, .tables = sequence->tables, .slot = sequence->slot};
}

static tenon_status save_cache(struct saver *saver, uint32_t index, uint32_t start, const struct checkpoint *end,
                               tenon_fault *fault)
{
    const tenon_state *state = units_state(saver->context, index);
    const bool sheds_pages = saver->context->sequences.groups[state->group].sheds_pages;
    const uint32_t *pages = (sheds_pages ? end->tables : saver->sequence->tables)[state->group].pages;
    const uint64_t token_bytes = tenon_plain_token_bytes(state);
    for (uint32_t token = saved_first_token(state, start, end->length); token < end->length;) {
        const uint32_t offset = token % PAGE_TOKENS;
        const uint32_t count = (uint32_t)tenon_min(PAGE_TOKENS - offset, end->length - token);
        TENON_TRY(units_read(saver->context, index, pages[token / PAGE_TOKENS], &saver->room, fault));
        put(saver, saver->room.plain + offset * token_bytes, count * token_bytes);
        token += count;
    }
    return TENON_OK;
}

static tenon_status save_states(struct saver *saver, uint32_t start, const struct checkpoint *end, tenon_fault *fault)
{
    for (uint32_t i = 0; i < saver->context->state_count; i++) {
        const tenon_state *state = units_state(saver->context, i);
        if (state && state->kind == TENON_STATE_CACHE) {
            TENON_TRY(save_cache(saver, i, start, end, fault));
        } else if (state) {
            TENON_TRY(units_read(saver->context, i, end->slot, &saver->room, fault));
            put(saver, saver->room.plain, tenon_plain_unit_bytes(state));
        }
    }
    return TENON_OK;
}

static tenon_status save_stretches(struct saver *saver, tenon_fault *fault)
{
    const struct sequence *sequence = saver->sequence;
    TENON_TRY(unit_room_create(&saver->room, saver->context, fault));
    uint32_t start = 0;
    for (uint32_t s = 0; s < stretch_count(sequence); s++) {
        const struct checkpoint end = stretch_end(sequence, s);
        const struct saved_stretch stretch = {.end = end.length,
                                              .purpose = s < sequence->checkpoint_count ? end.purpose : NO_CHECKPOINT};
        put(saver, &stretch, sizeof stretch);
        put(saver, sequence->tokens + start, (end.length - start) * sizeof *sequence->tokens);
        TENON_TRY(save_states(saver, start, &end, fault));
        start = end.length;
    }
    return TENON_OK;
}

static void measure(const tenon_context *context, const struct sequence *sequence, struct saved_header *header)
{
    header->length = sequence->length;
    header->stretch_count = stretch_count(sequence);
    header->bytes = sizeof *header + sizeof(uint64_t);
    uint32_t start = 0;
    for (uint32_t s = 0; s < header->stretch_count; s++) {
        const uint32_t end = stretch_end(sequence, s).length;
        header->bytes += saved_stretch_bytes(context, start, end);
        start = end;
    }
}

static tenon_status save(tenon_context *context, uint32_t index, struct saved_header *header, char *to,
                         uint64_t capacity, tenon_fault *fault)
{
    struct sequence *sequence = NULL;
    TENON_TRY(context_idle_sequence(context, index, &sequence, fault));
    measure(context, sequence, header);
    if (!to || header->bytes > capacity)
        return tenon_fail(fault, TENON_ERR_TOO_SMALL, "call again with room for it",
                          "the sequence takes %" PRIu64 " bytes, but there is room for %" PRIu64, header->bytes,
                          capacity);

    struct saver saver = {.context = context, .sequence = sequence, .next = to};
    put(&saver, header, sizeof *header);
    const tenon_status status = save_stretches(&saver, fault);
    unit_room_free(&saver.room);
    return status;
}

tenon_status tenon_sequence_save(tenon_context *context, uint32_t sequence, void *to, uint64_t capacity,
                                 uint64_t *bytes, tenon_error **error)
{
    if (bytes)
        *bytes = 0;
    if (!context || (!to && capacity > 0) || !bytes)
        return refuse_null(__func__, error);
    tenon_fault fault = {0};
    struct saved_header header = saved_header_for(context);
    tenon_status status = context_enter(context, &fault);
    if (status == TENON_OK) {
        status = save(context, sequence, &header, to, capacity, &fault);
        context_unlock(context);
    }
    if (status == TENON_OK || status == TENON_ERR_TOO_SMALL)
        *bytes = header.bytes;
    if (status == TENON_OK && to) {
        const uint64_t checksum = tenon_checksum(to, header.bytes - sizeof checksum, 0);
        memcpy((char *)to + header.bytes - sizeof checksum, &checksum, sizeof checksum);
    }
    return conclude(status, &fault, error);
}
