/* The bytes of a context's pages and slots, wherever they lie. These need the model's lock. */
#ifndef TENON_CORE_ENGINE_UNITS_H
#define TENON_CORE_ENGINE_UNITS_H

#include "engine/context.h"

/* The state with this index, or NULL if no node uses it or it is no part of the model's sequences. */
const tenon_state *units_state(const tenon_context *context, uint32_t index);

/* sequence_unshare() for the sequences that `keeper` has. */
tenon_status units_unshare(const tenon_context *context, enum pass keeper, struct sequences *sequences,
                           struct sequence *sequence, tenon_fault *fault);

/* Host memory for any one unit, in both layouts. */
struct unit_room {
    char *plain;
    char *native;
};

/* `room` needs unit_room_free() either way. */
tenon_status unit_room_create(struct unit_room *room, const tenon_context *context, tenon_fault *fault);
void unit_room_free(struct unit_room *room);

/* Move one unit of a state to and from `room->plain`. */
tenon_status units_read(const tenon_context *context, uint32_t index, uint32_t unit, const struct unit_room *room,
                        tenon_fault *fault);
tenon_status units_write(const tenon_context *context, uint32_t index, uint32_t unit, const struct unit_room *room,
                         tenon_fault *fault);

#endif
