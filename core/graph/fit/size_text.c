#include "graph/fit/size_text.h"

#include <inttypes.h>
#include <stdio.h>

#include "sdk/checked.h"

#define KIB (UINT64_C(1) << 10)
#define MIB (UINT64_C(1) << 20)

/* Below this, mebibytes would say too little. */
#define LEAST_IN_MIB (64 * MIB)

struct size_text spell_size(uint64_t bytes)
{
    struct size_text size;
    if (bytes < LEAST_IN_MIB)
        (void)snprintf(size.text, sizeof size.text, "%" PRIu64 " KiB", tenon_divide_up(bytes, KIB));
    else
        (void)snprintf(size.text, sizeof size.text, "%" PRIu64 " MiB", tenon_divide_up(bytes, MIB));
    return size;
}
