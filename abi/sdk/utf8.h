/* Telling valid UTF-8 from other bytes. */
#ifndef TENON_SDK_UTF8_H
#define TENON_SDK_UTF8_H

#include <stdbool.h>
#include <stddef.h>

#define TENON_REPLACEMENT_CHARACTER "\xEF\xBF\xBD"
#define TENON_BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* How many of the first bytes, of `available` > 0, could begin a character; 0 if not even one.
 * `*complete` tells whether they are the whole of it. */
size_t tenon_utf8_prefix(const char *text, size_t available, bool *complete);

/* The length of the character at `text`, or 0 if it is invalid or cut short. */
size_t tenon_utf8_length(const char *text, size_t available);

/* The length of the longest valid start of `text`. */
size_t tenon_utf8_valid_length(const char *text, size_t length);

/* How many bytes at the end of `text` begin a character that more bytes could complete. */
size_t tenon_utf8_unfinished_length(const char *text, size_t length);

/* From 1, in characters. */
typedef struct tenon_text_place {
    size_t line, column;
} tenon_text_place;

tenon_text_place tenon_utf8_locate(const char *text, size_t offset);

#endif
