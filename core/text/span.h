#ifndef TENON_CORE_TEXT_SPAN_H
#define TENON_CORE_TEXT_SPAN_H

#include <stddef.h>

/* Bytes `start` to `end`, exclusive, of a text. Lists of spans rise and don't overlap. */
struct span {
    size_t start;
    size_t end;
};

#endif
