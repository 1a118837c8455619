#include <sys/mman.h>

#include <criterion/criterion.h>

#include "sdk/os/pages.h"

#define MIB (UINT64_C(1) << 20)

Test(pages, are_aligned_and_cost_nothing_untouched)
{
    const uint64_t bytes = 64 * MIB + 1;
    char *pages = tenon_map_pages(bytes);
    cr_assert_not_null(pages);
    cr_assert_eq((uintptr_t)pages % TENON_HUGE_PAGE_BYTES, 0);
    pages[bytes - 1] = 1;

    unsigned char resident = 1;
    cr_assert_eq(mincore(pages + 32 * MIB, 1, &resident), 0);
    cr_assert_eq(resident & 1, 0);
    tenon_unmap_pages(pages, bytes);
    cr_assert_neq(mincore(pages + 64 * MIB, 1, &resident), 0);
}

Test(pages, are_refused_beyond_the_address_space)
{
    cr_assert_null(tenon_map_pages(UINT64_MAX));
    cr_assert_null(tenon_map_pages(UINT64_C(1) << 62));
}
