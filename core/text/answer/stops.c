#include "text/answer/stops.h"

#include <string.h>

#include "sdk/checked.h"
#include "text/chat/parts.h"

/* One step of Knuth, Morris and Pratt's search. */
static size_t advance(const struct stop *stop, size_t matched, char byte)
{
    while (matched > 0 && stop->text[matched] != byte)
        matched = stop->fallback[matched];
    return matched + (stop->text[matched] == byte);
}

static tenon_status add_stop(struct stops *stops, const json_t *string, tenon_fault *fault)
{
    if (!json_is_string(string))
        return tenon_fail(fault, TENON_ERR_INVALID, TENON_REMEDY_REQUEST,
                          "\"stop\" must be a string or a list of strings");
    const size_t length = json_string_length(string);
    if (length == 0)
        return TENON_OK;
    struct stop *stop = &stops->list[stops->count++];
    stop->length = length;
    stop->text = tenon_arena_copy(&stops->arena, json_string_value(string), length);
    stop->fallback = tenon_arena_allocate(&stops->arena, length, sizeof *stop->fallback);
    if (!stop->text || !stop->fallback)
        return tenon_fail_memory(fault, "the stop strings");
    for (size_t matched = 2; matched < length; matched++)
        stop->fallback[matched] = advance(stop, stop->fallback[matched - 1], stop->text[matched - 1]);
    return TENON_OK;
}

tenon_status stops_read(struct stops *stops, const json_t *field, tenon_fault *fault)
{
    if (!field)
        return TENON_OK;
    const size_t count = json_is_array(field) ? json_array_size(field) : 1;
    if (count > MOST_STOP_STRINGS)
        return tenon_fail(fault, TENON_ERR_LIMIT, "give fewer", "\"stop\" has %zu strings, but the limit is %d", count,
                          MOST_STOP_STRINGS);
    stops->list = tenon_arena_allocate(&stops->arena, count, sizeof *stops->list);
    if (!stops->list)
        return tenon_fail_memory(fault, "the stop strings");
    for (size_t i = 0; i < count; i++)
        TENON_TRY(add_stop(stops, json_is_array(field) ? json_array_get(field, i) : field, fault));
    return TENON_OK;
}

void stops_free(struct stops *stops)
{
    tenon_bytes_free(&stops->held);
    tenon_arena_free(&stops->arena);
}

/* Returns the longest start of a stop string that the text now ends with. */
static size_t take_byte(struct stops *stops, char byte)
{
    size_t longest = 0;
    for (size_t i = 0; i < stops->count; i++) {
        struct stop *stop = &stops->list[i];
        stop->matched = advance(stop, stop->matched, byte);
        longest = tenon_max(longest, stop->matched);
        if (stop->matched == stop->length && (!stops->found || stop->length > stops->found->length))
            stops->found = stop;
    }
    return longest;
}

static bool release_all_but(struct stops *stops, size_t kept, tenon_bytes *ready)
{
    tenon_bytes *held = &stops->held;
    const size_t end = held->length - kept;
    tenon_bytes_append(ready, tenon_bytes_string(held) + stops->released, end - stops->released);
    stops->released = end;

    /* Moving the rest only once it is the lesser part keeps the cost linear. */
    if (end > kept) {
        memmove(held->data, held->data + end, kept);
        tenon_bytes_truncate(held, kept);
        stops->released = 0;
    }
    return !ready->failed;
}

bool stops_take(struct stops *stops, const char *text, size_t length, tenon_bytes *ready)
{
    size_t taken = 0;
    size_t undecided = stops->held.length - stops->released;
    while (taken < length && !stops->found)
        undecided = take_byte(stops, text[taken++]);
    if (!tenon_bytes_append(&stops->held, text, taken))
        return false;
    return release_all_but(stops, stops->found ? stops->found->length : undecided, ready);
}

bool stops_release(struct stops *stops, tenon_bytes *ready)
{
    for (size_t i = 0; i < stops->count; i++)
        stops->list[i].matched = 0;
    return release_all_but(stops, 0, ready);
}

const struct stop *stops_find_spelled(const struct stops *stops, const char *spelling, size_t length)
{
    for (size_t i = 0; i < stops->count; i++) {
        if (stops->list[i].length == length && memcmp(stops->list[i].text, spelling, length) == 0)
            return &stops->list[i];
    }
    return NULL;
}
