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

/* For a text that has been cut to `length`. */
static inline void spans_cut(tenon_bytes *bytes, size_t length)
{
    struct span *list = (struct span *)bytes->data;
    size_t count = spans_in(bytes).count;
    while (count > 0 && list[count - 1].start >= length)
        count--;
    if (count > 0 && list[count - 1].end > length)
        list[count - 1].end = length;
    tenon_bytes_truncate(bytes, count * sizeof *list);
}

#endif
