#include "sdk/os/pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include "sdk/checked.h"

static char *map_zeros(uint64_t bytes, int flags)
{
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void *tenon_map_pages(uint64_t bytes)
{
    if (bytes < TENON_HUGE_PAGE_BYTES)
        return map_zeros(bytes, 0);

    /* Map too much, and give back both ends. */
    const uint64_t kept = tenon_round_up(bytes, (uint64_t)sysconf(_SC_PAGESIZE));
    char *mapped = map_zeros(tenon_sum(kept, TENON_HUGE_PAGE_BYTES), 0);
    if (!mapped)
        return NULL;
    const uint64_t before = tenon_round_up((uintptr_t)mapped, TENON_HUGE_PAGE_BYTES) - (uintptr_t)mapped;
    char *pages = mapped + before;
    if (before > 0)
        munmap(mapped, before);
    munmap(pages + kept, TENON_HUGE_PAGE_BYTES - before);

    madvise(pages, kept, MADV_HUGEPAGE); /* only advice: small pages work too */
    return pages;
}

void *tenon_map_sparse_pages(uint64_t bytes)
{
    void *pages = map_zeros(bytes, MAP_NORESERVE);
    if (pages)
        madvise(pages, bytes, MADV_NOHUGEPAGE);
    return pages;
}

void tenon_clear_pages(void *pages, uint64_t bytes)
{
    madvise(pages, bytes, MADV_DONTNEED);
}

void tenon_unmap_pages(void *pages, uint64_t bytes)
{
    if (pages)
        munmap(pages, bytes);
}
