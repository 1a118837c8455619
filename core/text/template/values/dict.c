#include "text/template/values/dict.h"

#include "text/template/values/compare.h"
#include "text/template/values/heap.h"
#include "text/template/values/list.h"

#define DROPPED UINT32_MAX

/* The numbers of the entries, in the order of their keys. They follow the entries in the block. */
static uint32_t *sorted_index(const struct block *block)
{
    return (uint32_t *)(void *)(block->values + block->capacity);
}

/* For each key's first entry, the number of its last; DROPPED for the others. */
static uint32_t *find_last_entries(struct render *render, struct value entries, const uint32_t *order, uint32_t count)
{
    uint32_t *last = heap_indices(render, count);
    for (uint32_t i = 0, first = 0; last && i < count; i++) {
        if (i == 0 || compare_keys(render, dict_key(entries, first), dict_key(entries, order[i])) != 0)
            first = order[i];
        last[order[i]] = DROPPED;
        last[first] = order[i];
    }
    return last;
}

struct value dict_from_entries(struct render *render, struct value entries)
{
    const uint32_t count = entries.length / 2;
    struct value dict = value_of_kind(VALUE_DICT);
    if (count == 0)
        return dict;
    const uint32_t *order = compare_sort(render, entries.items, count, 2, compare_keys);
    uint32_t *places = order ? find_last_entries(render, entries, order, count) : NULL;
    dict.block = places ? heap_values(render, entries.length, count * sizeof *order) : NULL;
    if (!dict.block)
        return dict;

    dict.items = dict.block->values;
    for (uint32_t i = 0; i < count; i++) {
        const struct value key = dict_key(entries, i);
        if (key.kind == VALUE_LIST || key.kind == VALUE_DICT)
            value_refuse(render, key, "a key that can be hashed");
        if (places[i] == DROPPED)
            continue;
        dict.items[dict.block->used++] = key;
        dict.items[dict.block->used++] = dict_value(entries, places[i]);
        places[i] = dict.length++;
    }
    uint32_t *index = sorted_index(dict.block);
    for (uint32_t i = 0; i < count; i++) {
        if (places[order[i]] != DROPPED)
            *index++ = places[order[i]];
    }
    return dict;
}

struct value dict_entries(struct value dict)
{
    struct value entries = list_as(dict, VALUE_LIST);
    entries.length *= 2;
    return entries;
}

void dict_push_entry(struct render *render, struct value *entries, struct value key, struct value value)
{
    list_push(render, entries, key);
    list_push(render, entries, value);
}

static struct value *find_value(struct render *render, struct value dict, struct value key)
{
    for (uint32_t low = 0, high = dict.length; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        const size_t entry = sorted_index(dict.block)[middle];
        const int order = compare_keys(render, key, dict.items[2 * entry]);
        if (order == 0)
            return &dict.items[2 * entry + 1];
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}

struct value dict_get(struct render *render, struct value dict, struct value key)
{
    const struct value *found = find_value(render, dict, key);
    return found ? *found : value_of_kind(VALUE_ABSENT);
}

struct value dict_list(struct render *render, struct value dict, enum dict_part part)
{
    struct value list = list_with_room(render, VALUE_LIST, dict.length);
    for (uint32_t i = 0; i < dict.length && render_ok(render); i++) {
        if (part == DICT_ITEMS)
            list_push(render, &list, list_pair(render, dict_key(dict, i), dict_value(dict, i)));
        else
            list_push(render, &list, part == DICT_KEYS ? dict_key(dict, i) : dict_value(dict, i));
    }
    return list;
}

struct value namespace_from_entries(struct render *render, struct value entries)
{
    struct value space = list_with_room(render, VALUE_NAMESPACE, 1);
    list_push(render, &space, dict_from_entries(render, entries));
    return render_ok(render) ? space : value_of_kind(VALUE_NONE);
}

void namespace_set(struct render *render, struct value space, struct value name, struct value value)
{
    struct value *slot = find_value(render, space.items[0], name);
    if (slot) {
        *slot = value;
        return;
    }
    struct value entries = value_of_kind(VALUE_LIST);
    list_extend(render, &entries, dict_entries(space.items[0]));
    dict_push_entry(render, &entries, name, value);
    space.items[0] = dict_from_entries(render, entries);
}
