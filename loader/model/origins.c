#include "model/origins.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/limits.h"
#include "model/store.h"
#include "sdk/usual_names.h"

#define LEAD "the tensor "

/* Layers of one kind are never far apart. */
#define MOST_LAYERS_TRIED 64

/* What transformers calls the tensors outside the layers. */
static const struct {
    const char *name;
    const char *in_folder;
} usual_names[] = {{TENON_TOKEN_TABLE, "model.embed_tokens.weight"},
                   {"output_norm.weight", "model.norm.weight"},
                   {TENON_OUTPUT_MATRIX, "lm_head.weight"}};

const char *origin_name(const tenon_source *source, const tenon_tensor *tensor)
{
    while (tensor->input_count > 0)
        tensor = tensor->inputs[0];
    const struct stored_tensor *stored = store_tensor_holding(store_of(source), tensor->data);
    return stored ? stored->tensor.name : NULL;
}

static const char *find_origin_name(const tenon_source *source, const char *name)
{
    const struct stored_tensor *stored = store_tensor(store_of(source), name);
    return stored ? origin_name(source, &stored->tensor) : NULL;
}

/* Appends `name` with `to` in place of the first, or the last, `from` that stands between dots. */
static bool append_renumbered(const char *name, unsigned long from, unsigned long to, bool last, tenon_bytes *text)
{
    char part[32];
    const int length = snprintf(part, sizeof part, ".%lu.", from);
    const char *found = name ? strstr(name, part) : NULL;
    while (last && found && strstr(found + 1, part))
        found = strstr(found + 1, part);
    return found && tenon_bytes_print(text, "%.*s.%lu.%s", (int)(found - name), name, to, found + length);
}

static bool append_counterpart(const tenon_source *source, const char *name, tenon_bytes *text)
{
    char *rest = NULL;
    const unsigned long layer = strtoul(name + strlen(TENON_LAYER_PREFIX), &rest, 10);
    for (unsigned long other = 0; other < MOST_LAYERS_TRIED; other++) {
        char counterpart[MOST_NAME_BYTES + 32];
        snprintf(counterpart, sizeof counterpart, TENON_LAYER_PREFIX "%lu%s", other, rest);
        if (append_renumbered(find_origin_name(source, counterpart), other, layer, false, text))
            return true;
    }
    return false;
}

bool origin_append_name(const tenon_source *source, const char *name, tenon_bytes *text)
{
    const char *origin = find_origin_name(source, name);
    if (origin)
        return tenon_bytes_append_string(text, origin);
    if (tenon_is_layer_name(name))
        return append_counterpart(source, name, text);
    for (size_t i = 0; i < TENON_COUNT(usual_names) && store_of(source)->format == TENON_FORMAT_SAFETENSORS; i++) {
        if (strcmp(name, usual_names[i].name) == 0)
            return tenon_bytes_append_string(text, usual_names[i].in_folder);
    }
    return false;
}

bool origin_append_next_part(const tenon_source *source, const tenon_tensor *stack, tenon_bytes *text)
{
    const uint32_t count = stack->input_count;
    return count > 0 && stack->shape.dims[0] == count && stack->shape.rank == stack->inputs[0]->shape.rank + 1 &&
           append_renumbered(origin_name(source, stack->inputs[count - 1]), count - 1, count, true, text);
}

void origin_explain(const tenon_source *source, tenon_fault *fault)
{
    const char *lead = strstr(fault->cause, LEAD);
    if (!lead)
        return;
    char name[MOST_NAME_BYTES + 1];
    const char *start = lead + strlen(LEAD);
    snprintf(name, sizeof name, "%.*s", (int)strcspn(start, " ,:;"), start);
    tenon_bytes origin = {0};
    if (origin_append_name(source, name, &origin) && !strstr(fault->cause, origin.data)) {
        const tenon_fault said = *fault;
        tenon_fault_set(fault, said.code, said.remedy, "%s; the file's name for it is %s", said.cause, origin.data);
    }
    tenon_bytes_free(&origin);
}

bool origins_add(const tenon_source *source, const tenon_tensor *tensor, struct names *names, tenon_arena *arena)
{
    const char *name = tensor->data ? origin_name(source, tensor) : NULL;
    bool is_added = !name || names_add(names, arena, name);
    for (uint32_t i = 0; i < tensor->input_count && is_added; i++)
        is_added = origins_add(source, tensor->inputs[i], names, arena);
    return is_added;
}
