/* Tensors that the graph doesn't take. Inside a layer, one means that the model computes something that the plugin
 * doesn't, so running it would give wrong answers. Elsewhere they are harmless: an optimizer's, say. */
#include <stdlib.h>
#include <string.h>

#include "graph/graph.h"
#include "model/source.h"
#include "sdk/bytes.h"
#include "sdk/c_strings.h"
#include "sdk/os/memory.h"
#include "sdk/usual_names.h"

#define MOST_NAMED 8

struct leftovers {
    tenon_bytes names;
    uint32_t count;
};

static void add_leftover(struct leftovers *leftovers, const char *name)
{
    if (leftovers->count < MOST_NAMED)
        tenon_bytes_print(&leftovers->names, "%s%.200s", leftovers->count > 0 ? ", " : "", name);
    else if (leftovers->count == MOST_NAMED)
        tenon_bytes_append_string(&leftovers->names, ", ...");
    leftovers->count++;
}

tenon_status graph_check_leftovers(const struct graph *graph, enum pass owner, tenon_fault *fault)
{
    const tenon_source *source = graph->passes[owner].source;
    const char **taken = tenon_allocate(graph->weight_count, sizeof *taken);
    if (!taken)
        return tenon_fail_memory(fault, "the names of the weights");
    uint32_t taken_count = 0;
    for (uint32_t i = 0; i < graph->weight_count; i++) {
        if (graph->weights[i].owner == owner)
            taken[taken_count++] = graph->weights[i].tensor->name;
    }
    qsort(taken, taken_count, sizeof *taken, tenon_compare_strings);

    struct leftovers in_layers = {0};
    struct leftovers elsewhere = {0};
    const char *name = NULL;
    for (uint64_t i = 0; (name = source->api->tensor_name(source, i)); i++) {
        if (source_has_tensor(source, name) &&
            !bsearch(&name, taken, taken_count, sizeof *taken, tenon_compare_strings))
            add_leftover(tenon_is_layer_name(name) ? &in_layers : &elsewhere, name);
    }

    tenon_status status = TENON_OK;
    if (in_layers.count > 0)
        status = tenon_fail(fault, TENON_ERR_UNSUPPORTED,
                            "check the metadata's block_count; if it is right, this variant needs a newer plugin",
                            "the layers hold %u tensors that the architecture, as the metadata describes it, does not "
                            "use: %s",
                            in_layers.count, tenon_bytes_string(&in_layers.names));
    else if (elsewhere.count > 0)
        tenon_notice(source->core, "ignoring %u tensors that the %s does not use: %s", elsewhere.count,
                     pass_name(owner), tenon_bytes_string(&elsewhere.names));
    tenon_bytes_free(&in_layers.names);
    tenon_bytes_free(&elsewhere.names);
    tenon_free(taken);
    return status;
}
