/* Dicts and namespaces. They keep their order, and find keys through a sorted index, which no input can flood. */
#ifndef TENON_CORE_TEXT_TEMPLATE_VALUES_DICT_H
#define TENON_CORE_TEXT_TEMPLATE_VALUES_DICT_H

#include "text/template/render.h"

enum dict_part { DICT_KEYS, DICT_VALUES, DICT_ITEMS };

static inline struct value dict_key(struct value dict, uint32_t index)
{
    return dict.items[2 * (size_t)index];
}

static inline struct value dict_value(struct value dict, uint32_t index)
{
    return dict.items[2 * (size_t)index + 1];
}

/* `entries` lists keys, each followed by its value. A repeated key keeps its first place and its last value. */
struct value dict_from_entries(struct render *render, struct value entries);
struct value dict_entries(struct value dict);
void dict_push_entry(struct render *render, struct value *entries, struct value key, struct value value);

/* Absent if there is no such key. */
struct value dict_get(struct render *render, struct value dict, struct value key);

struct value dict_list(struct render *render, struct value dict, enum dict_part part);

struct value namespace_from_entries(struct render *render, struct value entries);
void namespace_set(struct render *render, struct value space, struct value name, struct value value);

#endif
