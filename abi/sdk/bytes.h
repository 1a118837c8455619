/* Bytes that grow: text being written, or an array of any one type. A zeroed one is empty and ready.
 * A failed allocation sticks and later appends do nothing, so one check of `failed` serves for many. */
#ifndef TENON_SDK_BYTES_H
#define TENON_SDK_BYTES_H

#include <stdbool.h>

#include "sdk/fault.h"

typedef struct tenon_bytes {
    char *data; /* NULL until the first append; from then on a NUL follows the last byte */
    size_t length;
    size_t capacity;
    bool failed;
} tenon_bytes;

/* Adds `count` bytes for the caller to fill in, and returns them; NULL on failure. */
void *tenon_bytes_extend(tenon_bytes *bytes, size_t count);

/* These return false once anything has failed. */
bool tenon_bytes_append(tenon_bytes *bytes, const void *from, size_t count);
bool tenon_bytes_append_string(tenon_bytes *bytes, const char *string);
bool tenon_bytes_print(tenon_bytes *bytes, const char *format, ...) TENON_PRINTF(2, 3);

/* Appends `text` with U+FFFD in place of each invalid sequence. */
bool tenon_bytes_append_utf8(tenon_bytes *bytes, const char *text, size_t length);

/* Appends the UTF-8 of a code point, which is at most U+10FFFF. */
bool tenon_bytes_append_character(tenon_bytes *bytes, uint32_t code);

/* Keeps the first `length` bytes. */
void tenon_bytes_truncate(tenon_bytes *bytes, size_t length);

/* The bytes as a string; never NULL. */
const char *tenon_bytes_string(const tenon_bytes *bytes);

/* Leaves it empty and ready. */
void tenon_bytes_free(tenon_bytes *bytes);

#endif
