/* Telling why there is no plan, and what would fit. */
#include <inttypes.h>

#include "graph/fit/fitter.h"
#include "graph/fit/size_text.h"
#include "sdk/bytes.h"
#include "sdk/checked.h"
#include "sdk/fault.h"
#include "sdk/types/types.h"

/* With fewer tokens in a step, prompts would be slow. */
#define LEAST_SUGGESTED_STEP 32

static void describe_room(tenon_bytes *text, const struct fitter *fitter, uint32_t device)
{
    const struct devices *devices = &fitter->network->devices;
    tenon_bytes_append_string(text, device_name(&devices->list[device]));
    for (uint32_t d = 0; d < fitter->wishes.device_count && device == devices->host; d++) {
        if (d != device && is_in_host_pool(devices, d))
            tenon_bytes_print(text, " with %s", device_name(&devices->list[d]));
    }

    const struct demand demand = room_demand(fitter->plan, fitter->network, device);
    const uint64_t total = demand_total(&demand);
    tenon_bytes_print(text, " needs %s (weights %s, state %s, scratch %s", spell_size(total).text,
                      spell_size(tenon_sum(demand.owned, demand.mapped)).text, spell_size(demand.state).text,
                      spell_size(demand.scratch).text);
    for (enum pass pass = PASS_MODEL + 1; pass < PASS_COUNT; pass++) {
        const struct usage usage = plan_pass_usage(fitter->plan, fitter->network, pass, device);
        const uint64_t bytes = tenon_sum(tenon_sum(usage.weights.owned, usage.weights.mapped), usage.state);
        if (bytes > 0)
            tenon_bytes_print(text, ", with %s for the %s among them", spell_size(bytes).text, pass_name(pass));
    }
    if (demand.contexts > 0)
        tenon_bytes_print(text, ", other contexts %s", spell_size(demand.contexts).text);
    if (demand.reserve > 0)
        tenon_bytes_print(text, ", the driver %s", spell_size(demand.reserve).text);

    const struct room *room = &fitter->rooms[device];
    tenon_bytes_print(text, room->is_budget ? "), but its budget is %s" : "), but %s are free",
                      spell_size(room->bytes).text);
    tenon_bytes_print(text, ": %" PRIu64 " bytes against %" PRIu64, total, room->bytes);
}

static void describe_shortfall(tenon_bytes *text, const struct fitter *fitter)
{
    const uint32_t host = fitter->network->devices.host;
    uint32_t device = 0;
    while (device < fitter->wishes.device_count && (device == host || fits_room(fitter, device)))
        device++;

    tenon_bytes_print(text, "with a context of %u tokens", fitter->capacity.length);
    if (fitter->capacity.sequences > 1)
        tenon_bytes_print(text, " for each of %u sequences", fitter->capacity.sequences);
    if (fitter->wishes.device_count > 1)
        tenon_bytes_print(text, " and %u of %u layers off the host", layers_off_host(fitter),
                          fitter->network->graph.layer_count);
    tenon_bytes_append_string(text, ", ");
    describe_room(text, fitter, device < fitter->wishes.device_count ? device : host);
}

static void begin_suggestion(tenon_bytes *text)
{
    tenon_bytes_append_string(text, text->length == 0 ? "this would fit: " : "; or ");
}

static bool sequences_fit(struct fitter *fitter, uint32_t sequences)
{
    fitter->capacity.sequences = sequences;
    return arrange_as_needed(fitter);
}

/* Each suggestion changes one thing that was fixed. These take the fitter by value, to leave the caller's as it is. */
static void suggest_length(tenon_bytes *text, struct fitter fitter)
{
    if (fit_longest(&fitter, 1, fitter.capacity.length)) {
        begin_suggestion(text);
        tenon_bytes_print(text, "a context of %u tokens", fitter.capacity.length);
    }
}

static void suggest_sequences(tenon_bytes *text, struct fitter fitter)
{
    if (fitter.capacity.sequences > 1 && attempt_largest(&fitter, 1, fitter.capacity.sequences - 1, sequences_fit)) {
        begin_suggestion(text);
        tenon_bytes_print(text, "%u sequence%s", fitter.capacity.sequences, fitter.capacity.sequences > 1 ? "s" : "");
    }
}

static void suggest_cache_type(tenon_bytes *text, struct fitter fitter)
{
    fitter.capacity.kv_type = tenon_type_by_name("q8_0");
    if (arrange_as_needed(&fitter)) {
        begin_suggestion(text);
        tenon_bytes_append_string(text, "a cache of type q8_0");
    }
}

static void suggest_step_tokens(tenon_bytes *text, struct fitter fitter)
{
    const uint64_t least = tenon_max(fitter.request->least_step_tokens, LEAST_SUGGESTED_STEP);
    while (fitter.capacity.step_tokens > least) {
        fitter.capacity.step_tokens = (uint32_t)tenon_max(fitter.capacity.step_tokens / 4, least);
        if (arrange_as_needed(&fitter)) {
            begin_suggestion(text);
            tenon_bytes_print(text, "steps of %u tokens", fitter.capacity.step_tokens);
            return;
        }
    }
}

static void suggest_layers(tenon_bytes *text, struct fitter fitter)
{
    fitter.wishes.device_layers = OPEN_COUNT;
    fitter.wishes.names_devices = false;
    if (arrange_as_needed(&fitter)) {
        begin_suggestion(text);
        tenon_bytes_print(text, "%u layers off the host", layers_off_host(&fitter));
    }
}

static void suggest_experts(tenon_bytes *text, struct fitter fitter)
{
    fitter.wishes.host_expert_layers = OPEN_COUNT;
    if (arrange_as_needed(&fitter)) {
        begin_suggestion(text);
        tenon_bytes_print(text, "the experts of %u layers on the host", fitter.arrangement.host_expert_layers);
    }
}

static void suggest_split(tenon_bytes *text, struct fitter fitter)
{
    fitter.wishes.has_split = false;
    if (!arrange_as_needed(&fitter))
        return;
    begin_suggestion(text);
    const char *separator = "a split of ";
    for (uint32_t d = 0; d < fitter.wishes.device_count; d++) {
        if (d == fitter.network->devices.host)
            continue;
        tenon_bytes_print(text, "%s%u", separator, fitter.arrangement.layers[d]);
        separator = ",";
    }

    /* A search by these shares alone might miss the count: more layers can fit where fewer don't, as layers differ. */
    if (fitter.wishes.device_layers == OPEN_COUNT)
        tenon_bytes_print(text, " with %u layers off the host", layers_off_host(&fitter));
}

static void suggest(tenon_bytes *text, const struct fitter *fitter)
{
    suggest_length(text, *fitter);
    suggest_sequences(text, *fitter);
    suggest_cache_type(text, *fitter);
    suggest_step_tokens(text, *fitter);
    if (!network_is_settled(fitter->network) && fitter->wishes.device_count > 1) {
        suggest_layers(text, *fitter);
        if (fitter->wishes.host_expert_layers != OPEN_COUNT)
            suggest_experts(text, *fitter);
        if (fitter->wishes.has_split)
            suggest_split(text, *fitter);
    }
    if (text->length == 0)
        tenon_bytes_append_string(text,
                                  "no shorter context would fit: use a smaller model or quantisation, or more memory");
}

tenon_status explain_refusal(struct fitter *fitter)
{
    arrange_in_vain(fitter);
    TENON_TRY(fitter->status);
    tenon_bytes cause = {0};
    tenon_bytes remedy = {0};
    describe_shortfall(&cause, fitter);
    suggest(&remedy, fitter);
    if (cause.failed || remedy.failed)
        tenon_fail_memory(fitter->fault, "the plan");
    else
        tenon_fault_set(fitter->fault, TENON_ERR_NO_MEMORY, tenon_bytes_string(&remedy), "%s",
                        tenon_bytes_string(&cause));
    tenon_bytes_free(&cause);
    tenon_bytes_free(&remedy);
    return TENON_ERR_NO_MEMORY;
}
