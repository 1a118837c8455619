#include "model/names.h"

#include <string.h>

/* An AA tree: a left child is one level down, and a right child may share its parent's level once. */
struct name_node {
    struct named named;
    struct name_node *left;
    struct name_node *right;
    size_t length;
    uint32_t level;
    char name[];
};

/* Lengths come first, since names share long prefixes. */
static int compare(const char *name, size_t length, const struct name_node *node)
{
    if (length != node->length)
        return length < node->length ? -1 : 1;
    return memcmp(name, node->name, length);
}

static struct name_node *skew(struct name_node *node)
{
    struct name_node *left = node->left;
    if (!left || left->level != node->level)
        return node;
    node->left = left->right;
    left->right = node;
    return left;
}

static struct name_node *split(struct name_node *node)
{
    struct name_node *right = node->right;
    if (!right || !right->right || right->right->level != node->level)
        return node;
    node->right = right->left;
    right->left = node;
    right->level++;
    return right;
}

static struct name_node *insert(struct name_node *tree, struct name_node *node)
{
    if (!tree)
        return node;
    if (compare(node->name, node->length, tree) < 0)
        tree->left = insert(tree->left, node);
    else
        tree->right = insert(tree->right, node);
    return split(skew(tree));
}

struct named *names_find(const struct names *names, const char *name)
{
    const size_t length = strlen(name);
    for (struct name_node *node = names->root; node;) {
        const int order = compare(name, length, node);
        if (order == 0)
            return &node->named;
        node = order < 0 ? node->left : node->right;
    }
    return NULL;
}

struct named *names_add(struct names *names, tenon_arena *arena, const char *name)
{
    struct named *named = names_find(names, name);
    if (named)
        return named;
    const size_t length = strlen(name);
    struct name_node *node = tenon_arena_allocate(arena, 1, sizeof *node + length + 1);
    if (!node)
        return NULL;
    memcpy(node->name, name, length + 1);
    node->length = length;
    node->named.name = node->name;

    named = &node->named;
    if (!tenon_bytes_append(&names->order, &named, sizeof named)) {
        names->order.failed = false; /* the list is intact, and the caller may go on */
        return NULL;
    }
    names->root = insert(names->root, node);
    return named;
}

uint64_t names_count(const struct names *names)
{
    return names->order.length / sizeof(struct named *);
}

struct named *names_at(const struct names *names, uint64_t index)
{
    return index < names_count(names) ? ((struct named **)names->order.data)[index] : NULL;
}

void names_free(struct names *names)
{
    tenon_bytes_free(&names->order);
    names->root = NULL;
}
