#include "model/damage/blanks.h"

#include <stdio.h>
#include <string.h>

#include "model/damage/zeros.h"
#include "model/limits.h"
#include "sdk/c_strings.h"
#include "sdk/shape.h"

#define DIGITS "0123456789"

/* The tensors of one layer, or those that have one role in all the layers, in the order of the files. */
struct group {
    bool has_written;
    bool has_blank;
    bool has_written_after_blank;
    bool has_blanks_apart;
};

struct census {
    tenon_arena arena;
    struct names layers;
    struct names roles;
};

struct membership {
    struct group *layer;
    struct group *role;
};

/* The first number that is a whole part of the name, or NULL. */
static const char *find_number(const char *name)
{
    for (const char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.')) {
        const size_t digits = strspn(dot + 1, DIGITS);
        if (digits > 0 && dot[1 + digits] == '.')
            return dot + 1;
    }
    return NULL;
}

bool blanks_is_in_layer(const char *name)
{
    return find_number(name) != NULL;
}

/* Biases and norms may well be zeros, and some models keep a bias for each expert. */
static bool is_matrix(const tenon_tensor *tensor)
{
    return tensor->type && tenon_shape_rows(&tensor->shape) > 1 && tenon_shape_width(&tensor->shape) > 1 &&
           !tenon_ends_with(tensor->name, "bias");
}

/* Outside the layers, rows stand for tokens, and any number of those may be unused. */
static uint64_t measure_matrix(const struct stored_tensor *stored)
{
    const uint64_t bytes = is_matrix(&stored->tensor) ? zeros_measure_blank(stored) : 0;
    if (bytes == 0 || bytes == stored_tensor_bytes(stored) || blanks_is_in_layer(stored->tensor.name))
        return bytes;
    return zeros_end_file(stored, bytes) ? bytes : 0;
}

static struct group *find_group(struct census *census, struct names *names, const char *key)
{
    struct named *named = names_add(names, &census->arena, key);
    if (named && !named->value)
        named->value = tenon_arena_allocate(&census->arena, 1, sizeof(struct group));
    return named ? named->value : NULL;
}

static bool find_groups(struct census *census, const char *name, struct membership *groups)
{
    const char *number = find_number(name);
    const char *rest = number + strspn(number, DIGITS);
    char key[MOST_NAME_BYTES + 1];
    snprintf(key, sizeof key, "%.*s", (int)(rest - name), name);
    groups->layer = find_group(census, &census->layers, key);
    snprintf(key, sizeof key, "%.*s%s", (int)(number - name), name, rest);
    groups->role = find_group(census, &census->roles, key);
    return groups->layer && groups->role;
}

static void count_in(struct group *group, bool is_blank)
{
    group->has_blanks_apart |= is_blank && group->has_written_after_blank;
    group->has_written_after_blank |= !is_blank && group->has_blank;
    group->has_blank |= is_blank;
    group->has_written |= !is_blank;
}

/* A vector of zeros says nothing either way. */
static void count_tensor(struct stored_tensor *stored, const struct membership *groups)
{
    const bool is_blank = zeros_measure_blank(stored) > 0;
    tenon_mapping_release(&stored->file->mapping, stored->offset, stored_tensor_bytes(stored));
    if (is_blank && !is_matrix(&stored->tensor))
        return;
    count_in(groups->layer, is_blank);
    count_in(groups->role, is_blank);
}

static void judge_tensor(struct stored_tensor *stored, const struct membership *groups)
{
    const bool is_of_expert = find_number(find_number(stored->tensor.name)) != NULL;
    stored->is_meant_blank =
        groups->layer->has_written && (!groups->role->has_written || groups->layer->has_blanks_apart || is_of_expert);
}

static bool visit_layers(const struct store *store, struct census *census,
                         void (*visit)(struct stored_tensor *, const struct membership *))
{
    for (uint64_t f = 0; f < names_count(&store->files); f++) {
        const struct stored_file *file = names_at(&store->files, f)->value;
        for (uint64_t t = 0; t < file->tensor_count; t++) {
            struct stored_tensor *stored = file->tensors[t];
            struct membership groups;
            if (!stored->tensor.type || !blanks_is_in_layer(stored->tensor.name))
                continue;
            if (!find_groups(census, stored->tensor.name, &groups))
                return false;
            visit(stored, &groups);
        }
    }
    return true;
}

tenon_status blanks_judge(struct store *store, const struct stored_tensor *stored, uint64_t *bytes, tenon_fault *fault)
{
    /* One half of a fresh adapter's pair is zeros wherever it stands. */
    *bytes = strstr(stored->tensor.name, ".lora_") ? 0 : measure_matrix(stored);
    if (*bytes == 0 || store->blanks_are_judged)
        return TENON_OK;
    struct census census = {0};
    store->blanks_are_judged = visit_layers(store, &census, count_tensor) && visit_layers(store, &census, judge_tensor);
    names_free(&census.layers);
    names_free(&census.roles);
    tenon_arena_free(&census.arena);
    return store->blanks_are_judged ? TENON_OK : tenon_fail_memory(fault, "the names of a model's layers");
}
