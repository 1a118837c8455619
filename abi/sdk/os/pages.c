#include "sdk/os/pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include "sdk/checked.h"

static char *map_zeros(uint64_t bytes)
{
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void *tenon_map_pages(uint64_t bytes)
{
    if (bytes < TENON_HUGE_PAGE_BYTES)
        return map_zeros(bytes);

    /* Map too much, and give back both ends. */
    const uint64_t kept = tenon_round_up(bytes, (uint64_t)sysconf(_SC_PAGESIZE));
    char *mapped = map_zeros(tenon_sum(kept, TENON_HUGE_PAGE_BYTES));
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

void tenon_unmap_pages(void *pages, uint64_t bytes)
{
    if (pages)
        munmap(pages, bytes);
}
