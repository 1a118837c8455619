#include "text/template/values/list.h"

#include "text/template/values/dict.h"
#include "text/template/values/heap.h"
#include "text/template/values/strings.h"

struct value list_with_room(struct render *render, enum value_kind kind, uint64_t capacity)
{
    struct value list = value_of_kind(kind);
    list.block = capacity > 0 ? heap_values(render, capacity, 0) : NULL;
    list.items = list.block ? list.block->values : NULL;
    return list;
}

static void append_items(struct render *render, struct value *list, const struct value *items, uint32_t count)
{
    struct block *block = list->block;
    if (count == 0)
        return;
    if (!block || list->items + list->length != block->values + block->used || block->capacity - block->used < count) {
        block = heap_values(render, (uint64_t)list->length + count + list->length / 2 + 1, 0);
        if (!block)
            return;
        for (; block->used < list->length; block->used++)
            block->values[block->used] = list->items[block->used];
        list->block = block;
        list->items = block->values;
    }
    memcpy(block->values + block->used, items, count * sizeof *items);
    block->used += count;
    list->length += count;
}

void list_push(struct render *render, struct value *list, struct value item)
{
    append_items(render, list, &item, 1);
}

void list_extend(struct render *render, struct value *list, struct value other)
{
    append_items(render, list, other.items, other.length);
}

struct value list_pair(struct render *render, struct value first, struct value second)
{
    struct value pair = list_with_room(render, VALUE_TUPLE, 2);
    list_push(render, &pair, first);
    list_push(render, &pair, second);
    return pair;
}

struct value list_part(struct value list, uint32_t start, uint32_t end)
{
    if (start >= end)
        return value_of_kind(list.kind);
    list.items += start;
    list.length = end - start;
    return list;
}

struct value list_reversed(struct render *render, struct value list)
{
    struct value reversed = list_with_room(render, list.kind, list.length);
    for (uint32_t i = list.length; i > 0 && render_ok(render); i--)
        list_push(render, &reversed, list.items[i - 1]);
    return reversed;
}

static struct value characters_of(struct render *render, struct value string)
{
    struct value list = list_with_room(render, VALUE_LIST, string_count_characters(render, string));
    string.markup = false;
    for (uint32_t offset = 0; offset < string.length && render_spend(render, 1);) {
        const uint32_t start = offset;
        string_next(string, &offset);
        list_push(render, &list, string_part(string, start, offset));
    }
    return list;
}

static struct value consume(struct value generator, uint32_t most)
{
    if (!generator.block)
        return value_of_kind(VALUE_LIST);
    const uint32_t start = generator.block->consumed;
    generator.block->consumed = generator.length - start > most ? start + most : generator.length;
    return list_as(list_part(generator, start, generator.block->consumed), VALUE_LIST);
}

struct value list_from(struct render *render, struct value iterable)
{
    if (value_is_sequence(iterable) || iterable.kind == VALUE_VIEW)
        return list_as(iterable, VALUE_LIST);
    if (iterable.kind == VALUE_GENERATOR)
        return consume(iterable, UINT32_MAX);
    if (iterable.kind == VALUE_DICT)
        return dict_list(render, iterable, DICT_KEYS);
    if (iterable.kind == VALUE_STRING)
        return characters_of(render, iterable);
    if (iterable.kind != VALUE_UNDEFINED)
        value_refuse(render, iterable, "something to iterate over");
    return value_of_kind(VALUE_LIST);
}

struct value list_first_of(struct render *render, struct value iterable)
{
    if (iterable.kind == VALUE_STRING && iterable.length > 0)
        iterable = string_part(iterable, 0, string_offset_of(render, iterable, 1));
    const struct value list = iterable.kind == VALUE_GENERATOR ? consume(iterable, 1) : list_from(render, iterable);
    return list.length > 0 ? list.items[0] : value_of_kind(VALUE_ABSENT);
}
