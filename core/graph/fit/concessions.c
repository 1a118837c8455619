/* Telling what gave way in a plan. */
#include <stdio.h>
#include <string.h>

#include "graph/fit/fitter.h"
#include "graph/fit/size_text.h"
#include "sdk/fault.h"

static bool add_concession(struct plan *plan, const char *format, ...) TENON_PRINTF(2, 3);

static bool add_concession(struct plan *plan, const char *format, ...)
{
    char sentence[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    const char *copy = tenon_arena_copy(&plan->arena, sentence, strlen(sentence));
    if (copy)
        plan->concessions[plan->concession_count++] = copy;
    return copy != NULL;
}

static bool explain_arrangement(const struct fitter *fitter)
{
    struct plan *plan = fitter->plan;
    const struct network *network = fitter->network;
    const char *first = device_name(&network->devices.list[0]);
    const char *others = fitter->wishes.device_count > 2 ? " and the other devices" : "";
    const uint32_t layers = network->graph.layer_count;
    const uint32_t on_host = layers - layers_off_host(fitter);
    const uint32_t experts = fitter->arrangement.host_expert_layers;

    bool added = true;
    if (fitter->wishes.device_count > network->wishes.device_count)
        added &= add_concession(plan, "other devices join %s, because the model does not fit on it alone", first);
    if (fitter->wishes.device_layers == OPEN_COUNT && on_host > 0)
        added &= add_concession(plan, "%u of %u layers run on the host, because they do not fit on %s%s", on_host,
                                layers, first, others);
    if (fitter->wishes.host_expert_layers == OPEN_COUNT && experts > on_host)
        added &=
            add_concession(plan, "the experts of %u of %u layers stay on the host, because they do not fit on %s%s",
                           experts, layers, first, others);
    return added;
}

tenon_status explain_concessions(const struct fitter *fitter)
{
    struct plan *plan = fitter->plan;
    const struct capacity *wanted = &fitter->request->capacity;
    bool added = network_is_settled(fitter->network) || explain_arrangement(fitter);
    if (plan->capacity.length < wanted->length)
        added &= add_concession(plan, "the context is %u tokens, because %u do not fit in memory",
                                plan->capacity.length, wanted->length);
    if (plan->capacity.checkpoints < wanted->checkpoints)
        added &= add_concession(plan, "checkpoints are cut to %u for each sequence, because %u do not fit in memory",
                                plan->capacity.checkpoints, wanted->checkpoints);
    if (fitter->pages_out) {
        const uint32_t host = fitter->network->devices.host;
        const struct demand demand = room_demand(plan, fitter->network, host);
        added &= add_concession(plan,
                                "the host needs %s and has %s free, so its %s of mapped weights will be read from the "
                                "disk again and again, which is slow",
                                spell_size(demand_total(&demand)).text, spell_size(fitter->rooms[host].bytes).text,
                                spell_size(demand.mapped).text);
    }
    return added ? TENON_OK : tenon_fail_memory(fitter->fault, "the plan");
}
