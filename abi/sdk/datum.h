/* Making and comparing the elements of keys. */
#ifndef TENON_SDK_DATUM_H
#define TENON_SDK_DATUM_H

#include <stdbool.h>
#include <stddef.h>

#include <tenon/plugin/source.h>

static inline tenon_datum tenon_text_datum(const char *text, size_t length)
{
    return (tenon_datum){.kind = TENON_DATUM_TEXT, .text = text, .text_len = length};
}

static inline tenon_datum tenon_integer_datum(int64_t integer)
{
    return (tenon_datum){.kind = TENON_DATUM_INTEGER, .integer = integer, .real = (double)integer};
}

/* These are false of an element that is not text. */
bool tenon_datum_is(const tenon_datum *datum, const char *string);
bool tenon_datum_mentions(const tenon_datum *datum, const char *string);

#endif
