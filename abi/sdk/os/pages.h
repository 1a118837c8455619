/* Large blocks of memory, straight from the system. A page costs nothing until it is touched. */
#ifndef TENON_SDK_OS_PAGES_H
#define TENON_SDK_OS_PAGES_H

#include <stdint.h>

#define TENON_HUGE_PAGE_BYTES (UINT64_C(2) << 20)

/* Zeros, or NULL. A block of a huge page or more is aligned to one, and asks for huge pages. */
void *tenon_map_pages(uint64_t bytes);

/* The same for a block of which little will be touched: it has small pages, and no memory is promised for it. */
void *tenon_map_sparse_pages(uint64_t bytes);

/* Makes a whole block zeros that cost nothing again. */
void tenon_clear_pages(void *pages, uint64_t bytes);

/* `bytes` is what was asked for. Accepts NULL. */
void tenon_unmap_pages(void *pages, uint64_t bytes);

#endif
