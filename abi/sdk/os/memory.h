/* The heap. Like everything in sdk/os/, a seam: tests make these fail, and a port would begin here. */
#ifndef TENON_SDK_OS_MEMORY_H
#define TENON_SDK_OS_MEMORY_H

#include <stdint.h>

/* Zeroed room for `count` items, even for none. NULL if memory is short or the size overflows. */
void *tenon_allocate(uint64_t count, uint64_t item_bytes);

/* Like realloc: the added room is not zeroed, and after a failure `memory` is still the caller's. */
void *tenon_reallocate(void *memory, uint64_t count, uint64_t item_bytes);

void tenon_free(void *memory);

/* Gives freed memory back to the system, which the C library does not do for many small blocks. */
void tenon_trim_heap(void);

#endif
