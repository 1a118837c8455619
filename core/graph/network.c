#include "graph/network.h"

#include "model/source.h"
#include "sdk/fault.h"

static tenon_status build(struct network *network, tenon_source *source, const tenon_arch *arch, tenon_fault *fault)
{
    TENON_TRY(graph_build(&network->graph, source, arch, &network->devices.list[0], fault));
    return graph_check_leftovers(&network->graph, source, fault);
}

tenon_status network_create(struct network *network, tenon_source *source, const tenon_arch *arch,
                            const char *device_name, tenon_fault *fault)
{
    uint32_t first = 0;
    TENON_TRY(devices_open(&network->devices, device_name, &first, fault));
    const tenon_status status = build(network, source, arch, fault);
    if (status != TENON_OK) {
        tenon_fault_locate(fault, "%s", source_path(source));
        return status;
    }
    TENON_TRY(graph_prune(&network->graph, fault));
    TENON_TRY(place_graph(&network->graph, &network->devices, &network->placement, fault));
    return weights_plan(&network->weights, &network->graph, &network->placement, &network->devices, fault);
}

void network_free(struct network *network)
{
    weights_unload(&network->weights, &network->devices);
    devices_close(&network->devices);
    graph_free(&network->graph);
}
