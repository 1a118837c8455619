#include "fuzz/mutators.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz/harness.h"
#include "support/random.h"

#define FIELDS_AFTER_NAME 8

static const int64_t edges[] = {0,  1,  2,          3,          4,         7,          8,         9,        31,
                                32, 33, 64,         255,        256,       4096,       4097,      65536,    1 << 24,
                                -1, -2, 0x7F800000, 0x7FC00000, INT32_MAX, UINT32_MAX, INT64_MAX, INT64_MIN};

static const char *const other_values[] = {"null", "true", "false", "\"\"",    "[]",
                                           "{}",   "0.5",  "1e308", "-1e-320", "[0]"};

/* Where a name with a dot in it ends, from `at` on; `length` if none does. */
static size_t end_of_name(const char *data, size_t length, size_t at)
{
    const char *dot = memchr(data + at, '.', length - at);
    at = dot ? (size_t)(dot - data) : length;
    while (at < length && data[at] > ' ')
        at++;
    return at;
}

size_t mutate_field(char *data, size_t length, uint64_t *seed)
{
    if (length < sizeof(int64_t))
        return 0;
    size_t at = random_below(seed, (uint32_t)length);
    const size_t named = end_of_name(data, length, random_below(seed, 2) ? at : at / 8);
    if (named < length && random_below(seed, 4) > 0)
        at = named + 4 * (random_below(seed, 2) ? 1 : random_below(seed, FIELDS_AFTER_NAME));
    else
        at = (at >> random_below(seed, 10)) & ~(size_t)3;
    if (at + sizeof(int64_t) > length)
        return 0;

    uint64_t number = 0;
    memcpy(&number, data + at, sizeof number);
    const uint64_t choices[] = {number + 1, number - 1, 2 * number, (uint32_t)number / 2,
                                (uint64_t)edges[random_below(seed, TENON_COUNT(edges))]};
    const uint32_t choice = random_below(seed, 2 * TENON_COUNT(choices));
    number = choices[choice < TENON_COUNT(choices) ? choice : TENON_COUNT(choices) - 1];
    memcpy(data + at, &number, random_below(seed, 8) == 0 ? sizeof(uint64_t) : sizeof(uint32_t));
    return length;
}

struct place {
    json_t *parent;
    const char *key; /* NULL in an array */
    size_t index;
    json_t *value;
};

/* A walk from the top, so that a long list does not get all the attention. */
static struct place pick_place(json_t *root, uint64_t *seed)
{
    struct place place = {.value = root};
    do {
        const size_t count = json_array_size(place.value) + json_object_size(place.value);
        if (count == 0)
            break;
        place = (struct place){.parent = place.value, .index = random_below(seed, (uint32_t)count)};
        void *member = json_object_iter(place.parent);
        for (size_t i = 0; member && i < place.index; i++)
            member = json_object_iter_next(place.parent, member);
        place.key = json_object_iter_key(member);
        place.value = member ? json_object_iter_value(member) : json_array_get(place.parent, place.index);
    } while (random_below(seed, 4) > 0);
    return place;
}

static json_t *make_value(const struct place *place, const struct place *other, uint64_t *seed)
{
    switch (random_below(seed, 4)) {
    case 0:
        return json_deep_copy(other->value);
    case 1:
        return json_loads(other_values[random_below(seed, TENON_COUNT(other_values))], JSON_DECODE_ANY, NULL);
    case 2:
        return json_integer(json_integer_value(place->value) % INT32_MAX + random_below(seed, 5) - 2);
    default:
        return json_integer(edges[random_below(seed, TENON_COUNT(edges))]);
    }
}

static void change_value(json_t *root, uint64_t *seed)
{
    const struct place place = pick_place(root, seed);
    const struct place other = pick_place(root, seed);
    const uint32_t way = random_below(seed, 6);
    if (way == 0 && place.key)
        json_object_del(place.parent, place.key);
    else if (way == 0)
        json_array_remove(place.parent, place.index);
    else if (way == 1 && place.key && other.key)
        json_object_set_new(place.parent, other.key, json_deep_copy(other.value));
    else if (way == 1)
        json_array_insert_new(place.parent, place.index, json_deep_copy(other.value));
    else if (place.key)
        json_object_set_new(place.parent, place.key, make_value(&place, &other, seed));
    else
        json_array_set_new(place.parent, place.index, make_value(&place, &other, seed));
}

size_t mutate_json(char *data, size_t length, size_t room, uint64_t *seed)
{
    struct input rest = {data, length};
    struct input part = take_part(&rest);
    while (rest.data && random_below(seed, 3) == 0)
        part = take_part(&rest);
    json_t *root = json_loadb(part.data, part.length, 0, NULL);
    if (!root)
        return 0;
    change_value(root, seed);
    char *text = json_dumps(root, JSON_COMPACT);
    json_decref(root);

    const size_t start = (size_t)(part.data - data);
    const size_t written = text ? strlen(text) : 0;
    const size_t changed = length - part.length + written;
    const bool fits = text && changed <= room;
    if (fits) {
        memmove(data + start + written, data + start + part.length, length - start - part.length);
        memcpy(data + start, text, written); // NOLINT(bugprone-not-null-terminated-result)
    }
    free(text);
    return fits ? changed : 0;
}
