#include "graph/fit/fitter.h"
#include "sdk/checked.h"
#include "sdk/fault.h"

/* An open context shrinks to this before any weight moves to the host, and further only if that does not help. */
#define USEFUL_LENGTH 4096
#define LEAST_FITTED_LENGTH 256

static void set_pages(struct fitter *fitter, uint32_t pages)
{
    fitter->capacity.length = (uint32_t)tenon_min((uint64_t)pages * PAGE_TOKENS, fitter->request->capacity.length);
}

static bool pages_fit_as_wished(struct fitter *fitter, uint32_t pages)
{
    set_pages(fitter, pages);
    return arrange_as_wished(fitter);
}

static bool pages_fit_as_needed(struct fitter *fitter, uint32_t pages)
{
    set_pages(fitter, pages);
    return arrange_as_needed(fitter);
}

static bool pages_fit_as_arranged(struct fitter *fitter, uint32_t pages)
{
    set_pages(fitter, pages);
    return attempt_fits(fitter);
}

static bool checkpoints_fit(struct fitter *fitter, uint32_t checkpoints)
{
    fitter->capacity.checkpoints = checkpoints;
    return attempt_fits(fitter);
}

bool fit_longest(struct fitter *fitter, uint32_t least_length, uint32_t most_length)
{
    return attempt_largest(fitter, pages_for(least_length), pages_for(most_length), pages_fit_as_needed);
}

static uint32_t shortest(const struct fit_request *request, uint32_t length)
{
    return request->length_is_open ? (uint32_t)tenon_min(length, request->capacity.length) : request->capacity.length;
}

/* Whatever room a coarse concession leaves over goes back to the finer ones. A failure leaves the least capacity. */
static bool concede(struct fitter *fitter)
{
    const struct fit_request *request = fitter->request;
    const struct capacity *wanted = &request->capacity;
    const uint32_t useful = shortest(request, USEFUL_LENGTH);
    if (request->checkpoints_are_open)
        fitter->capacity.checkpoints = (uint32_t)tenon_min(wanted->checkpoints, 1);

    if (!attempt_largest(fitter, pages_for(useful), pages_for(wanted->length), pages_fit_as_wished)) {
        if (!fit_longest(fitter, shortest(request, LEAST_FITTED_LENGTH), useful))
            return false;
        attempt_largest(fitter, pages_for(fitter->capacity.length), pages_for(wanted->length), pages_fit_as_arranged);
    }
    return attempt_largest(fitter, fitter->capacity.checkpoints, wanted->checkpoints, checkpoints_fit);
}

static bool call_siblings(struct fitter *fitter)
{
    struct network *network = fitter->network;
    struct wishes *wishes = &fitter->wishes;
    if (wishes->names_devices || wishes->has_split || network_is_settled(network) || fitter->status != TENON_OK)
        return false;
    devices_open_siblings(&network->devices);
    if (network->devices.count == wishes->device_count)
        return false;
    wishes->device_count = network->devices.count;
    fitter->status = rooms_measure(fitter->rooms, network, fitter->fault);
    return true;
}

static bool search(struct fitter *fitter)
{
    fitter->capacity = fitter->request->capacity;
    if (arrange_as_wished(fitter) || (call_siblings(fitter) && arrange_as_wished(fitter)) || concede(fitter))
        return true;

    /* The system can drop the pages of mapped weights and read them again. That is slow, but better than refusing. */
    fitter->pages_out = !fitter->rooms[fitter->network->devices.host].is_budget;
    return fitter->pages_out && concede(fitter);
}

static void start_from_settled(struct fitter *fitter)
{
    fitter->arrangement = fitter->network->placement.arrangement;
    for (uint32_t d = fitter->wishes.device_count; d < fitter->network->devices.count; d++) {
        if (fitter->arrangement.layers[d] > 0)
            fitter->wishes.device_count = d + 1;
    }
}

tenon_status fit_plan(struct plan *plan, struct network *network, const struct fit_request *request, tenon_fault *fault)
{
    struct fitter fitter = {
        .network = network, .plan = plan, .request = request, .wishes = network->wishes, .fault = fault};
    TENON_TRY(rooms_measure(fitter.rooms, network, fault));
    if (network_is_settled(network))
        start_from_settled(&fitter);
    if (!search(&fitter))
        return fitter.status == TENON_OK ? explain_refusal(&fitter) : fitter.status;

    plan->device_count = fitter.wishes.device_count;
    for (uint32_t d = 0; d < plan->device_count; d++) {
        const uint32_t pool = is_in_host_pool(&network->devices, d) ? network->devices.host : d;
        plan->available[d] = tenon_min(fitter.rooms[d].bytes, fitter.rooms[pool].bytes);
    }
    return explain_concessions(&fitter);
}
