#include "machine/heap.h"

#include "trouble.h"

#include <stdlib.h>
#include <string.h>

/* A device address is this base, a region's number, and an offset. Regions start at no better an alignment than the
 * driver promises, and leave room for addresses that fall short of them. */
#define DEVICE_BASE (UINT64_C(1) << 62)
#define FIRST_OFFSET ((UINT64_C(1) << 32) + 256)
enum { NUMBER_SHIFT = 39, POISON_LIMIT = 64 << 20 };

static struct region *all;
static struct region **by_number;
static uint64_t numbers;

struct region *add_region(enum region_kind kind, const void *owner, uint64_t bytes)
{
    struct region *region = obtain(sizeof *region);
    *region = (struct region){.kind = kind, .owner = owner, .bytes = bytes, .next = all};
    region->data = kind == REGION_PINNED ? aligned_alloc(256, (bytes + 255) / 256 * 256) : calloc(bytes + 1, 1);
    region->writers = calloc(bytes + 1, 1);
    if (!region->data || !region->writers) {
        free(region->data);
        free(region->writers);
        free(region);
        return NULL;
    }
    if (kind != REGION_DEVICE)
        memset(region->writers, WRITER_HOST, bytes);
    if (kind != REGION_VARIABLE && bytes <= POISON_LIMIT)
        memset(region->data, 0xFF, bytes);
    if (kind == REGION_PINNED) {
        region->address = (uintptr_t)region->data;
    } else {
        region->address = DEVICE_BASE + (numbers << NUMBER_SHIFT) + FIRST_OFFSET;
        by_number = make_room(by_number, numbers, sizeof *by_number);
        by_number[numbers++] = region;
    }
    all = region;
    return region;
}

void remove_region(struct region *region)
{
    struct region **link = &all;
    while (*link != region)
        link = &(*link)->next;
    *link = region->next;
    if (region->kind != REGION_PINNED)
        by_number[(region->address - DEVICE_BASE) >> NUMBER_SHIFT] = NULL;
    free(region->data);
    free(region->writers);
    free(region);
}

struct region *region_at(uint64_t address)
{
    if (address >= DEVICE_BASE) {
        const uint64_t number = (address - DEVICE_BASE) >> NUMBER_SHIFT;
        return number < numbers ? by_number[number] : NULL;
    }
    struct region *region = all;
    while (region && address - region->address >= region->bytes)
        region = region->next;
    return region;
}

struct region *first_region(void)
{
    return all;
}
