#include "graph/network.h"

#include <string.h>

#include "model/source.h"
#include "sdk/fault.h"

static tenon_status check_leftovers(const struct graph *graph, enum pass pass, tenon_fault *fault)
{
    const tenon_source *source = graph->passes[pass].source;
    return source ? source_blame(source, graph_check_leftovers(graph, pass, fault), fault) : TENON_OK;
}

tenon_status network_create(struct network *network, const struct pass_builder *builders,
                            const tenon_model_options *options, tenon_fault *fault)
{
    TENON_TRY(wishes_read(&network->wishes, options, &network->devices, fault));
    TENON_TRY(graph_build(&network->graph, builders, &network->devices.list[0], fault));
    for (enum pass pass = PASS_MODEL; pass < PASS_COUNT; pass++)
        TENON_TRY(check_leftovers(&network->graph, pass, fault));
    TENON_TRY(graph_prune(&network->graph, fault));
    return graph_annotate(&network->graph, fault);
}

bool network_is_settled(const struct network *network)
{
    return network->weights.parts[COMMON_PART].loaded;
}

static void disarrange(struct network *network)
{
    weights_free(&network->weights, &network->devices);
    placement_free(&network->placement);
}

tenon_status network_arrange(struct network *network, const struct arrangement *arrangement, tenon_fault *fault)
{
    if (memcmp(&network->placement.arrangement, arrangement, sizeof *arrangement) == 0)
        return TENON_OK;
    disarrange(network);
    tenon_status status = place_graph(&network->placement, &network->graph, &network->devices, arrangement, fault);
    if (status == TENON_OK)
        status = weights_plan(&network->weights, &network->graph, &network->placement, &network->devices, fault);
    if (status != TENON_OK)
        disarrange(network);
    return status;
}

void network_free(struct network *network)
{
    disarrange(network);
    devices_close(&network->devices);
    graph_free(&network->graph);
}
