#include "engine/replies/events.h"

#include <string.h>

#include "sdk/os/memory.h"

tenon_event event_blank(void)
{
    static const int32_t no_tokens[1];
    static const float no_logprobs[1];
    return (tenon_event){.size = sizeof(tenon_event),
                         .text = "",
                         .sequence = UINT32_MAX,
                         .tool_name = "",
                         .top_tokens = no_tokens,
                         .top_logprobs = no_logprobs};
}

static const void *place(char **room, const void *from, size_t bytes)
{
    const void *placed = memcpy(*room, from, bytes);
    *room += bytes;
    return placed;
}

tenon_status events_append(struct events *events, const tenon_event *event, tenon_fault *fault)
{
    const size_t token_bytes = event->top_count * sizeof *event->top_tokens;
    const size_t logprob_bytes = event->top_count * sizeof *event->top_logprobs;
    const size_t name_bytes = strlen(event->tool_name) + 1;
    struct queued_event *added =
        tenon_allocate(1, sizeof *added + token_bytes + logprob_bytes + name_bytes + event->text_len + 1);
    if (!added)
        return tenon_fail_memory(fault, "an event");

    char *room = (char *)(added + 1);
    added->event = *event;
    added->event.top_tokens = place(&room, event->top_tokens, token_bytes);
    added->event.top_logprobs = place(&room, event->top_logprobs, logprob_bytes);
    added->event.tool_name = place(&room, event->tool_name, name_bytes);
    added->event.text = place(&room, event->text, event->text_len);
    events_join(events, &(struct events){.first = added, .last = added});
    return TENON_OK;
}

void events_join(struct events *events, struct events *from)
{
    if (!from->first)
        return;
    if (events->first)
        events->last->next = from->first;
    else
        events->first = from->first;
    events->last = from->last;
    *from = (struct events){0};
}

struct queued_event *events_take(struct events *events)
{
    struct queued_event *taken = events->first;
    if (taken)
        events->first = taken->next;
    return taken;
}

void events_free(struct events *events)
{
    while (events->first)
        tenon_free(events_take(events));
}
