/* A request's stop strings, found in a text that arrives in parts. A zeroed one has none. */
#ifndef TENON_CORE_TEXT_ANSWER_STOPS_H
#define TENON_CORE_TEXT_ANSWER_STOPS_H

#include <jansson.h>

#include "sdk/arena.h"
#include "sdk/bytes.h"

#define MOST_STOP_STRINGS 256

struct stop {
    const char *text;
    size_t length;
    size_t matched;   /* how many of its first bytes the text so far ends with */
    size_t *fallback; /* at n: what `matched` sinks to from n when the next byte does not fit */
};

struct stops {
    struct stop *list;
    size_t count;
    const struct stop *found; /* the first to be complete; of several at once, the longest */
    tenon_bytes held;
    size_t released; /* how many of the bytes in `held` are gone */
    tenon_arena arena;
};

/* `field` is a string, a list of them, or NULL. Needs stops_free() either way. */
tenon_status stops_read(struct stops *stops, const json_t *field, tenon_fault *fault);

void stops_free(struct stops *stops);

/* Takes more valid UTF-8, and appends to `ready` what is now known to come before any stop string. False if memory is
 * short. Not to be called once one is found. */
bool stops_take(struct stops *stops, const char *text, size_t length, tenon_bytes *ready);

/* Appends what is held back to `ready`. No stop string reaches across this point. */
bool stops_release(struct stops *stops, tenon_bytes *ready);

/* The stop string that is exactly this, or NULL. */
const struct stop *stops_find_spelled(const struct stops *stops, const char *spelling, size_t length);

#endif
