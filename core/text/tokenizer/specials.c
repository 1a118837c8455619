#include "text/tokenizer/specials.h"

#include <stdlib.h>
#include <string.h>

#include "sdk/checked.h"

bool specials_add(struct specials *specials, const char *text, size_t length, int32_t id, enum special_kind kind)
{
    const struct special special = {tenon_arena_copy(&specials->spellings, text, length), (uint32_t)length, id, kind};
    return special.text && tenon_bytes_append(&specials->list, &special, sizeof special);
}

/* Of two alike, the control token comes last, where it wins if it is allowed. */
static int compare_without_ids(const struct special *a, const struct special *b)
{
    const int order = memcmp(a->text, b->text, tenon_min(a->length, b->length));
    if (order != 0)
        return order;
    return a->length != b->length ? (int)a->length - (int)b->length : (int)a->kind - (int)b->kind;
}

static int compare(const void *first, const void *second)
{
    const struct special *a = first;
    const struct special *b = second;
    const int order = compare_without_ids(a, b);
    return order != 0 ? order : a->id - b->id;
}

void specials_sort(struct specials *specials)
{
    struct special *list = (struct special *)specials->list.data;
    const size_t count = specials->list.length / sizeof *list;
    if (count == 0)
        return;
    qsort(list, count, sizeof *list, compare);

    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept > 0 && compare_without_ids(&list[kept - 1], &list[i]) == 0)
            continue;
        list[kept++] = list[i];
        specials->starts[list[i].text[0] + 1]++;
    }
    for (size_t byte = 1; byte < TENON_COUNT(specials->starts); byte++)
        specials->starts[byte] += specials->starts[byte - 1];
}

void specials_free(struct specials *specials)
{
    tenon_arena_free(&specials->spellings);
    tenon_bytes_free(&specials->list);
}

/* The first from `low` to `high` whose byte at `depth` is at least `byte`. */
static size_t first_reaching(const struct special *list, size_t low, size_t high, size_t depth, unsigned byte)
{
    if (low == high || list[high - 1].text[depth] < byte)
        return high;
    while (list[low].text[depth] < byte) {
        const size_t middle = low + (high - low) / 2;
        if (list[middle].text[depth] < byte)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct special *specials_match(const struct specials *specials, const char *text, size_t length,
                                     const size_t room[SPECIAL_KINDS])
{
    const struct special *list = (const struct special *)specials->list.data;
    const unsigned char *bytes = (const unsigned char *)text;
    const struct special *longest = NULL;

    /* The spellings from `low` to `high` are those that start with the text's first `depth` bytes. */
    size_t low = specials->starts[bytes[0]];
    size_t high = specials->starts[bytes[0] + 1];
    for (size_t depth = 1; low < high; depth++) {
        for (; low < high && list[low].length == depth; low++)
            if (depth <= room[list[low].kind])
                longest = &list[low];
        if (depth == length)
            break;
        low = first_reaching(list, low, high, depth, bytes[depth]);
        high = first_reaching(list, low, high, depth, bytes[depth] + 1U);
    }
    return longest;
}
