/* The events of a reply that its host has not yet read. */
#ifndef TENON_CORE_ENGINE_REPLIES_EVENTS_H
#define TENON_CORE_ENGINE_REPLIES_EVENTS_H

#include <tenon/reply.h>

#include "sdk/fault.h"

/* One allocation, with all that the event points to. */
struct queued_event {
    struct queued_event *next;
    tenon_event event;
};

/* A zeroed one is empty and ready. */
struct events {
    struct queued_event *first;
    struct queued_event *last;
};

/* An event with nothing to say, and no NULL pointer. */
tenon_event event_blank(void);

/* Appends a deep copy. */
tenon_status events_append(struct events *events, const tenon_event *event, tenon_fault *fault);

/* Moves all of `from` to the end of `events`. */
void events_join(struct events *events, struct events *from);

/* The first, for tenon_free(); NULL if there is none. */
struct queued_event *events_take(struct events *events);

void events_free(struct events *events);

#endif
