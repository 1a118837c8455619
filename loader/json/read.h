/* From JSON text to Jansson's values. Jansson's own parser passes over failed allocations: it then calls sound text
 * malformed, or drops a character. It also refuses much that Python writes. */
#ifndef TENON_LOADER_JSON_READ_H
#define TENON_LOADER_JSON_READ_H

#include <stdbool.h>

#include <jansson.h>

enum {
    /* NaN is null, an infinity the largest real, and half a surrogate pair U+FFFD. A key may hold a NUL. */
    READ_AS_PYTHON = 1 << 0,
    READ_HUGE_INTEGERS = 1 << 1, /* one beyond 64 bits is a real */
    READ_UNIQUE_KEYS = 1 << 2    /* otherwise the last of a name counts */
};

struct json_trouble {
    enum { JSON_MALFORMED = 1, JSON_CUT_SHORT, JSON_TOO_MANY_VALUES, JSON_NO_MEMORY } kind;
    char what[64];
    size_t line, column; /* from 1, in characters */
};

/* Any value, at most 2,048 deep and of MOST_JSON_VALUES in all. NULL, with `*trouble` set, on failure. */
json_t *json_read(const char *text, size_t length, unsigned flags, struct json_trouble *trouble);

#endif
