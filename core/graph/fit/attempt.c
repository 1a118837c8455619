#include "graph/fit/fitter.h"
#include "sdk/checked.h"

static bool make_plan(struct fitter *fitter)
{
    struct capacity capacity = fitter->capacity;
    capacity.step_tokens = (uint32_t)tenon_min(capacity.step_tokens, (uint64_t)capacity.length * capacity.sequences);
    capacity.step_outputs = (uint32_t)tenon_min(capacity.step_outputs, capacity.step_tokens);

    plan_free(fitter->plan);
    if (fitter->status == TENON_OK && !network_is_settled(fitter->network))
        fitter->status = network_arrange(fitter->network, &fitter->arrangement, fitter->fault);
    if (fitter->status == TENON_OK)
        fitter->status = plan_create(fitter->plan, fitter->network, &capacity, fitter->request->output, fitter->fault);
    return fitter->status == TENON_OK;
}

bool fits_room(const struct fitter *fitter, uint32_t device)
{
    struct demand demand = room_demand(fitter->plan, fitter->network, device);
    if (fitter->pages_out && device == fitter->network->devices.host)
        demand.mapped = 0;
    const uint64_t total = demand_total(&demand);
    return total <= fitter->rooms[device].bytes && total != UINT64_MAX;
}

bool attempt_fits_devices(struct fitter *fitter)
{
    bool fits = make_plan(fitter);
    for (uint32_t d = 0; d < fitter->wishes.device_count && fits; d++)
        fits = d == fitter->network->devices.host || fits_room(fitter, d);
    return fits;
}

bool attempt_fits(struct fitter *fitter)
{
    return attempt_fits_devices(fitter) && fits_room(fitter, fitter->network->devices.host);
}

bool attempt_largest(struct fitter *fitter, uint32_t least, uint32_t most, attempt *succeeds)
{
    if (succeeds(fitter, most))
        return true;
    if (least >= most || !succeeds(fitter, least))
        return false;

    uint32_t good = least;
    uint32_t bad = most;
    bool ended_well = true;
    while (bad - good > 1) {
        const uint32_t middle = good + (bad - good) / 2;
        ended_well = succeeds(fitter, middle);
        if (ended_well)
            good = middle;
        else
            bad = middle;
    }
    return ended_well || succeeds(fitter, good);
}
