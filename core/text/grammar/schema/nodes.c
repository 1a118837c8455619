/* Finding the parts of a schema, and saying where a fault is. */
#include <string.h>

#include "sdk/checked.h"
#include "text/grammar/schema/converter.h"

#define BYTES_PER_STEP 8
#define MOST_PATH_KEYS 24
#define MOST_KEY_BYTES 64

void *converter_allocate(struct converter *converter, size_t count, size_t item_bytes)
{
    if (!terms_spend(&converter->terms, 1 + tenon_product(count, item_bytes) / BYTES_PER_STEP))
        return NULL;
    void *memory = tenon_arena_allocate(&converter->arena, count, item_bytes);
    if (!memory)
        terms_fail_memory(&converter->terms);
    return memory;
}

bool converter_enter(struct converter *converter)
{
    if (converter->depth == MOST_SCHEMA_DEPTH)
        terms_fail(&converter->terms, TENON_ERR_LIMIT, "flatten the schema",
                   "it is nested more than %d deep, or is defined by itself", MOST_SCHEMA_DEPTH);
    if (!terms_spend(&converter->terms, 1))
        return false;
    converter->depth++;
    return true;
}

const json_t *converter_keep(struct converter *converter, json_t *json)
{
    if (json_array_append_new(converter->kept, json) != 0) {
        terms_fail_memory(&converter->terms);
        return NULL;
    }
    terms_spend(&converter->terms, 64);
    return json;
}

/* Of a long path, the start and the end are given. */
static void print_path(tenon_bytes *path, const struct node *node, int room)
{
    if (!node->parent) {
        tenon_bytes_append(path, node->key.text, node->key.length);
    } else if (room == 0) {
        while (node->parent)
            node = node->parent;
        tenon_bytes_print(path, "%s..", node->key.text);
    } else {
        print_path(path, node->parent, room - 1);
        if (node->key.text)
            tenon_bytes_print(path, ".%.*s", (int)tenon_min(node->key.length, MOST_KEY_BYTES), node->key.text);
        else
            tenon_bytes_print(path, "[%zu]", node->key.length);
    }
}

void converter_locate(struct converter *converter, const struct node *node, const char *keyword)
{
    if (converter_ok(converter) || converter->is_located || !node)
        return;
    tenon_bytes path = {0};
    print_path(&path, node, MOST_PATH_KEYS);
    tenon_fault_locate(converter->terms.fault, "%s%s%s", tenon_bytes_string(&path), keyword ? "." : "",
                       keyword ? keyword : "");
    tenon_bytes_free(&path);
    converter->is_located = true;
}

term_id converter_fail(struct converter *converter, const struct node *node, const char *keyword, tenon_status code,
                       const char *problem)
{
    const char *remedy =
        code == TENON_ERR_INVALID ? "correct the schema" : "remove it, and check it in the reply; see docs/grammars.md";
    terms_fail(&converter->terms, code, remedy, "%s", problem);
    converter_locate(converter, node, keyword);
    return NOTHING;
}

const struct node *node_make(struct converter *converter, const struct node *parent, struct key key, const json_t *json)
{
    struct node *node = json && parent ? converter_allocate(converter, 1, sizeof *node) : NULL;
    if (node)
        *node = (struct node){json, parent, key};
    return node;
}

const struct node *node_member(struct converter *converter, const struct node *parent, struct key key)
{
    return parent ? node_make(converter, parent, key, json_object_getn(parent->json, key.text, key.length)) : NULL;
}

const struct node *node_keyword(struct converter *converter, const struct node *parent, const char *keyword)
{
    return node_member(converter, parent, (struct key){keyword, strlen(keyword)});
}

const struct node *node_item(struct converter *converter, const struct node *parent, size_t index)
{
    return parent ? node_make(converter, parent, (struct key){NULL, index}, json_array_get(parent->json, index)) : NULL;
}

/* Undoes a URI's escapes, then a JSON pointer's. */
static struct key decode_step(struct converter *converter, const char *text, size_t length)
{
    char *decoded = converter_allocate(converter, length + 1, 1);
    if (!decoded)
        return (struct key){"", 0};
    size_t count = 0;
    for (size_t at = 0; at < length; count++) {
        size_t after = at + 1;
        uint32_t byte = 0;
        const bool is_escape = text[at] == '%' && character_read_hex(text, length, &after, 2, &byte);
        decoded[count] = (char)(is_escape ? (int)byte : text[at]);
        at = is_escape ? after : at + 1;
    }
    size_t kept = 0;
    for (size_t at = 0; at < count; at++, kept++) {
        decoded[kept] = decoded[at];
        if (decoded[at] == '~' && (decoded[at + 1] == '0' || decoded[at + 1] == '1'))
            decoded[kept] = decoded[++at] == '0' ? '~' : '/';
    }
    return (struct key){decoded, kept};
}

static const struct node *follow_step(struct converter *converter, const struct node *node, struct key step)
{
    if (!json_is_array(node->json))
        return node_member(converter, node, step);
    uint64_t index = step.length > 0 ? 0 : UINT64_MAX;
    for (size_t i = 0; i < step.length; i++) {
        const uint64_t digit = (uint64_t)step.text[i] - '0';
        index = digit > 9 ? UINT64_MAX : tenon_sum(tenon_product(index, 10), digit);
    }
    return node_item(converter, node, index);
}

static bool is_document(const struct node *node)
{
    const char *id = json_string_value(json_object_get(node->json, "$id"));
    return !node->parent || (id && id[0] != '#');
}

const struct node *node_follow_reference(struct converter *converter, const struct node *node)
{
    const struct key reference = key_of_string(json_object_get(node->json, "$ref"));
    if (reference.text[0] != '#' || (reference.length > 1 && reference.text[1] != '/')) {
        converter_fail(converter, node, "$ref", TENON_ERR_UNSUPPORTED,
                       "only a pointer into the schema itself, such as #/$defs/name, can be followed");
        return NULL;
    }
    const struct node *target = node;
    while (!is_document(target) && terms_spend(&converter->terms, 1))
        target = target->parent;
    for (size_t at = 1; target && at < reference.length;) {
        const size_t start = ++at;
        while (at < reference.length && reference.text[at] != '/')
            at++;
        target = follow_step(converter, target, decode_step(converter, reference.text + start, at - start));
    }
    if (!target)
        converter_fail(converter, node, "$ref", TENON_ERR_INVALID, "it points to nothing");
    return target;
}
