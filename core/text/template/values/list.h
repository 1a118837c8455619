/* Lists, and the other values that keep their items in an array. */
#ifndef TENON_CORE_TEXT_TEMPLATE_VALUES_LIST_H
#define TENON_CORE_TEXT_TEMPLATE_VALUES_LIST_H

#include "text/template/render.h"

/* An empty value of that kind, with room for `capacity` items. */
struct value list_with_room(struct render *render, enum value_kind kind, uint64_t capacity);

/* Like strings, lists grow in place where no other value would see it. */
void list_push(struct render *render, struct value *list, struct value item);
void list_extend(struct render *render, struct value *list, struct value other);

struct value list_pair(struct render *render, struct value first, struct value second);
struct value list_part(struct value list, uint32_t start, uint32_t end);
struct value list_reversed(struct render *render, struct value list);

static inline struct value list_as(struct value list, enum value_kind kind)
{
    list.kind = (uint8_t)kind;
    return list;
}

/* What iterating over `iterable` gives, as a list. It uses up a generator. */
struct value list_from(struct render *render, struct value iterable);

/* The first thing that iterating gives; absent if nothing. */
struct value list_first_of(struct render *render, struct value iterable);

#endif
