#ifndef TENON_CORE_TEXT_SPAN_H
#define TENON_CORE_TEXT_SPAN_H

#include "sdk/bytes.h"

/* Bytes `start` to `end`, exclusive, of a text. Lists of spans rise and don't overlap. */
struct span {
    size_t start;
    size_t end;
};

struct spans {
    const struct span *list;
    size_t count;
};

/* The spans that `bytes` holds. */
static inline struct spans spans_in(const tenon_bytes *bytes)
{
    return (struct spans){(const struct span *)bytes->data, bytes->length / sizeof(struct span)};
}

#endif
