/* Taking apart a text that is all there. */
#ifndef TENON_SDK_ARCH_MARKUP_SLICE_H
#define TENON_SDK_ARCH_MARKUP_SLICE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct tenon_slice {
    const char *text;
    size_t length;
} tenon_slice;

static inline bool tenon_is_space(char byte)
{
    return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

bool tenon_slice_is(tenon_slice slice, const char *string);
bool tenon_slice_has(tenon_slice slice, const char *string);

/* Without the whitespace at either end. */
tenon_slice tenon_slice_trimmed(tenon_slice slice);

/* These take from the front of `rest`, and leave it alone if they return false. */
tenon_slice tenon_take_bytes(tenon_slice *rest, size_t count);
void tenon_take_space(tenon_slice *rest);
bool tenon_take(tenon_slice *rest, const char *string);

/* Takes everything up to the first `end`, and that too. `before` may be NULL. */
bool tenon_take_through(tenon_slice *rest, const char *end, tenon_slice *before);

/* Takes the whitespace in front either way. */
bool tenon_take_after_space(tenon_slice *rest, const char *string);

/* Takes from the back. */
bool tenon_take_last(tenon_slice *rest, const char *string);

#endif
