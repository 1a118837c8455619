#include "sdk/os/memory.h"

#include <malloc.h>
#include <stdlib.h>

#include "sdk/checked.h"

/* Beyond any real table, and below the size at which sanitizers abort rather than fail. */
#define LARGEST_ALLOCATION (UINT64_C(1) << 39)

void *tenon_allocate(uint64_t count, uint64_t item_bytes)
{
    const uint64_t bytes = tenon_product(count, item_bytes);
    return bytes > LARGEST_ALLOCATION ? NULL : calloc(1, tenon_max(bytes, 1));
}

void *tenon_reallocate(void *memory, uint64_t count, uint64_t item_bytes)
{
    const uint64_t bytes = tenon_product(count, item_bytes);
    return bytes > LARGEST_ALLOCATION ? NULL : realloc(memory, tenon_max(bytes, 1));
}

void tenon_free(void *memory)
{
    free(memory);
}

void tenon_trim_heap(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}
