/* A table from two numbers, of which the first is not 0, to a third. A zeroed one is empty and ready. */
#ifndef TENON_CORE_TEXT_GRAMMAR_TERMS_MEMO_H
#define TENON_CORE_TEXT_GRAMMAR_TERMS_MEMO_H

#include <stdbool.h>
#include <stdint.h>

struct memo_entry {
    uint32_t first, second, value;
};

struct memo {
    struct memo_entry *entries;
    uint32_t capacity, count;
};

/* For a pair that it lacks. False if memory is short. */
bool memo_add(struct memo *memo, uint32_t first, uint32_t second, uint32_t value);

/* Leaves it empty and ready. */
void memo_free(struct memo *memo);

static inline uint64_t hash_pair(uint64_t key, uint32_t first, uint32_t second)
{
    uint64_t hash = (key ^ ((uint64_t)first << 32 | second)) * UINT64_C(0x9E3779B97F4A7C15);
    hash = (hash ^ hash >> 32) * UINT64_C(0xBF58476D1CE4E5B9);
    return hash ^ hash >> 32;
}

/* The entry of this pair, or the free one where it belongs. */
static inline struct memo_entry *memo_place(const struct memo *memo, uint32_t first, uint32_t second)
{
    for (uint64_t at = hash_pair((uintptr_t)memo->entries, first, second);; at++) {
        struct memo_entry *entry = &memo->entries[at & (memo->capacity - 1)];
        if ((entry->first == first && entry->second == second) || entry->first == 0)
            return entry;
    }
}

static inline bool memo_find(const struct memo *memo, uint32_t first, uint32_t second, uint32_t *value)
{
    if (memo->count == 0)
        return false;
    const struct memo_entry *entry = memo_place(memo, first, second);
    *value = entry->value;
    return entry->first != 0;
}

#endif
