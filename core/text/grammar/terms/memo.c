#include "text/grammar/terms/memo.h"

#include "sdk/os/memory.h"

#define FIRST_CAPACITY 256

static bool grow(struct memo *memo)
{
    struct memo larger = {.capacity = memo->capacity ? memo->capacity * 2 : FIRST_CAPACITY, .count = memo->count};
    larger.entries = tenon_allocate(larger.capacity, sizeof *larger.entries);
    if (!larger.entries)
        return false;
    for (uint32_t i = 0; i < memo->capacity; i++)
        if (memo->entries[i].first != 0)
            *memo_place(&larger, memo->entries[i].first, memo->entries[i].second) = memo->entries[i];
    tenon_free(memo->entries);
    *memo = larger;
    return true;
}

bool memo_add(struct memo *memo, uint32_t first, uint32_t second, uint32_t value)
{
    if (memo->count >= memo->capacity / 2 && !grow(memo))
        return false;
    *memo_place(memo, first, second) = (struct memo_entry){first, second, value};
    memo->count++;
    return true;
}

void memo_free(struct memo *memo)
{
    tenon_free(memo->entries);
    *memo = (struct memo){0};
}
