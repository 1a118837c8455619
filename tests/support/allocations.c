#include "support/allocations.h"

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#define NONE_PENDING (-1)

static atomic_long successes_left = NONE_PENDING;

/* The linker's --wrap gives these symbols their meaning. */
void *real_allocate(uint64_t count, uint64_t item_bytes) __asm__("__real_tenon_allocate");
void *real_reallocate(void *memory, uint64_t count, uint64_t item_bytes) __asm__("__real_tenon_reallocate");
void *wrap_allocate(uint64_t count, uint64_t item_bytes) __asm__("__wrap_tenon_allocate");
void *wrap_reallocate(void *memory, uint64_t count, uint64_t item_bytes) __asm__("__wrap_tenon_reallocate");

static bool must_fail(void)
{
    return successes_left >= 0 && successes_left-- == 0;
}

void *wrap_allocate(uint64_t count, uint64_t item_bytes)
{
    return must_fail() ? NULL : real_allocate(count, item_bytes);
}

void *wrap_reallocate(void *memory, uint64_t count, uint64_t item_bytes)
{
    return must_fail() ? NULL : real_reallocate(memory, count, item_bytes);
}

void fail_allocation(long successes)
{
    successes_left = successes;
}

bool allocation_failed(void)
{
    return suspend_allocation_failure() < 0;
}

long suspend_allocation_failure(void)
{
    return atomic_exchange(&successes_left, NONE_PENDING);
}

void resume_allocation_failure(long pending)
{
    successes_left = pending;
}
