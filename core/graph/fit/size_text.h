/* Amounts of memory in messages. */
#ifndef TENON_CORE_GRAPH_FIT_SIZE_TEXT_H
#define TENON_CORE_GRAPH_FIT_SIZE_TEXT_H

#include <stdint.h>

struct size_text {
    char text[32];
};

/* Rounded up. */
struct size_text spell_size(uint64_t bytes);

#endif
