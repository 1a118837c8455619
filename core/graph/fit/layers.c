/* Dealing out layers and experts. The host takes what the others cannot, so its room is looked at last. */
#include <math.h>
#include <string.h>

#include "graph/fit/fitter.h"
#include "sdk/checked.h"

static uint32_t host_of(const struct fitter *fitter)
{
    return fitter->network->devices.host;
}

static uint32_t layer_count(const struct fitter *fitter)
{
    return fitter->network->graph.layer_count;
}

uint32_t layers_off_host(const struct fitter *fitter)
{
    return layer_count(fitter) - fitter->arrangement.layers[host_of(fitter)];
}

static uint32_t wished_layers(const struct fitter *fitter)
{
    return (uint32_t)tenon_min(fitter->wishes.device_layers, layer_count(fitter));
}

/* A device that was named is used or refused. */
static uint32_t least_layers(const struct fitter *fitter)
{
    return fitter->wishes.device_layers == OPEN_COUNT ? fitter->wishes.names_devices : wished_layers(fitter);
}

static bool has_experts_to_move(const struct fitter *fitter)
{
    return fitter->network->graph.has_experts && wished_layers(fitter) > 0;
}

static void gather_on_host(struct fitter *fitter)
{
    memset(fitter->arrangement.layers, 0, sizeof fitter->arrangement.layers);
    fitter->arrangement.layers[host_of(fitter)] = layer_count(fitter);
}

static bool is_split_open(const struct fitter *fitter)
{
    return !fitter->wishes.has_split && fitter->wishes.device_count > 2;
}

static double share_of(const struct fitter *fitter, uint32_t device)
{
    if (device == host_of(fitter))
        return 0;
    return fitter->wishes.has_split ? fitter->wishes.shares[device] : (double)fitter->rooms[device].bytes + 1;
}

/* By the split, or else in proportion to the devices' memory. */
static bool share_layers(struct fitter *fitter, uint32_t count)
{
    double total = 0;
    for (uint32_t d = 0; d < fitter->wishes.device_count; d++)
        total += share_of(fitter, d);

    gather_on_host(fitter);
    double so_far = 0;
    for (uint32_t d = 0; d < fitter->wishes.device_count && count > 0; d++) {
        so_far += share_of(fitter, d);
        const uint32_t layers = (uint32_t)lround(count * (so_far / total)) - layers_off_host(fitter);
        fitter->arrangement.layers[d] += layers;
        fitter->arrangement.layers[host_of(fitter)] -= layers;
    }
    return attempt_fits_devices(fitter);
}

static bool fill_with(struct fitter *fitter, uint32_t count)
{
    uint32_t *layers = fitter->arrangement.layers;
    layers[host_of(fitter)] += layers[fitter->filling] - count;
    layers[fitter->filling] = count;
    return attempt_fits_devices(fitter);
}

/* Layers differ in size, and the last has the output. So each device takes what it can, from the last one back. */
static bool pack_layers(struct fitter *fitter, uint32_t least, uint32_t most)
{
    gather_on_host(fitter);
    for (uint32_t d = fitter->wishes.device_count; d-- > 0;) {
        fitter->filling = d;
        if (d != host_of(fitter) && !attempt_largest(fitter, 0, most - layers_off_host(fitter), fill_with))
            return false;
    }
    return layers_off_host(fitter) >= least;
}

/* Packing takes many attempts, and cannot help if the latest plan's layers exceed all the devices together. */
static bool is_worth_packing(const struct fitter *fitter)
{
    if (!is_split_open(fitter) || fitter->status != TENON_OK)
        return false;
    uint64_t needed = 0;
    uint64_t room = 0;
    for (uint32_t d = 0; d < fitter->wishes.device_count; d++) {
        if (d == host_of(fitter))
            continue;
        const struct demand demand = room_demand(fitter->plan, fitter->network, d);
        needed = tenon_sum(needed, tenon_sum(demand.owned, demand.state));
        room = tenon_sum(room, fitter->rooms[d].bytes);
    }
    return needed <= room;
}

static bool place_wished_layers(struct fitter *fitter)
{
    const uint32_t count = wished_layers(fitter);
    return share_layers(fitter, count) || (is_worth_packing(fitter) && pack_layers(fitter, count, count));
}

static bool keep_experts_of(struct fitter *fitter, uint32_t last_layers)
{
    fitter->arrangement.host_expert_layers = layer_count(fitter) - last_layers;
    return place_wished_layers(fitter);
}

static void start_as_wished(struct fitter *fitter)
{
    const uint32_t wished = fitter->wishes.host_expert_layers;
    fitter->arrangement.host_expert_layers =
        wished != OPEN_COUNT && has_experts_to_move(fitter) ? (uint32_t)tenon_min(wished, layer_count(fitter)) : 0;
}

/* A step reads few of the experts and all of everything else, so they are the first to go. */
static bool spill(struct fitter *fitter)
{
    start_as_wished(fitter);
    const bool moves_experts = fitter->wishes.host_expert_layers == OPEN_COUNT && has_experts_to_move(fitter);
    if (moves_experts ? attempt_largest(fitter, 0, layer_count(fitter), keep_experts_of) : place_wished_layers(fitter))
        return true;
    if (fitter->wishes.device_layers != OPEN_COUNT)
        return false;
    if (is_split_open(fitter))
        return pack_layers(fitter, least_layers(fitter), layer_count(fitter));
    return attempt_largest(fitter, least_layers(fitter), layer_count(fitter), share_layers);
}

bool arrange_as_wished(struct fitter *fitter)
{
    if (network_is_settled(fitter->network))
        return attempt_fits(fitter);
    start_as_wished(fitter);
    return place_wished_layers(fitter) && fits_room(fitter, host_of(fitter));
}

bool arrange_as_needed(struct fitter *fitter)
{
    if (network_is_settled(fitter->network))
        return attempt_fits(fitter);
    return spill(fitter) && fits_room(fitter, host_of(fitter));
}

void arrange_in_vain(struct fitter *fitter)
{
    if (network_is_settled(fitter->network))
        attempt_fits(fitter);
    else if (!spill(fitter))
        share_layers(fitter, least_layers(fitter));
}
