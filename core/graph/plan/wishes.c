#include "graph/plan/wishes.h"

#include <math.h>
#include <string.h>

#include "sdk/checked.h"
#include "sdk/fault.h"

static uint32_t read_count(uint32_t option)
{
    if (option == 0)
        return OPEN_COUNT;
    return option == TENON_ZERO ? 0 : option;
}

static uint32_t find_budget(const struct wishes *wishes, const char *device)
{
    uint32_t index = 0;
    while (index < wishes->budget_count && strcmp(wishes->budgets[index].device, device) != 0)
        index++;
    return index;
}

const struct budget *wishes_budget(const struct wishes *wishes, const struct device *device)
{
    const uint32_t index = find_budget(wishes, device_name(device));
    return index < wishes->budget_count ? &wishes->budgets[index] : NULL;
}

uint64_t wishes_set_aside(const struct wishes *wishes, const struct device *device)
{
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < wishes->set_aside_count; i++) {
        if (strcmp(wishes->set_aside[i].device, device_name(device)) == 0)
            bytes = tenon_sum(bytes, wishes->set_aside[i].bytes);
    }
    return bytes;
}

/* A misspelt name is refused, since the budget would silently bind nothing. */
static tenon_status read_budget(struct wishes *wishes, const tenon_budget *given, struct registry *registry,
                                tenon_fault *fault)
{
    if (!given->device)
        return tenon_fail(fault, TENON_ERR_INVALID, "name a device in each budget", "a budget's device is NULL");
    struct device_choice choice;
    const tenon_status status = registry_find_device(registry, given->device, &choice, fault);
    if (status != TENON_OK) {
        tenon_fault_locate(fault, "a budget of memory");
        return status;
    }
    if (find_budget(wishes, choice.info.name) < wishes->budget_count)
        return tenon_fail(fault, TENON_ERR_INVALID, "give each device one", "%s has two budgets", choice.info.name);
    struct budget *budget = &wishes->budgets[wishes->budget_count++];
    memcpy(budget->device, choice.info.name, sizeof budget->device);
    budget->bytes = given->bytes;
    return TENON_OK;
}

static tenon_status check_lists(const tenon_model_options *options, tenon_fault *fault)
{
    if ((options->budget_count > 0 && !options->budgets) || (options->split_count > 0 && !options->split))
        return tenon_fail(fault, TENON_ERR_INVALID, "give as many as their count says",
                          "the budgets or the split are NULL");
    if (options->budget_count > MOST_DEVICES || options->split_count >= MOST_DEVICES)
        return tenon_fail(fault, TENON_ERR_LIMIT, "use fewer devices",
                          "there are %u budgets and %u shares, but a model runs on at most %d devices and the host",
                          options->budget_count, options->split_count, MOST_DEVICES - 1);
    double sum = 0;
    for (uint32_t i = 0; i < options->split_count; i++)
        sum += options->split[i] >= 0 ? options->split[i] : NAN;
    if (options->split_count > 0 && !(isfinite(sum) && sum > 0))
        return tenon_fail(fault, TENON_ERR_INVALID, "give each device a share, such as 3,1",
                          "the shares of a split must be finite, not negative, and not all zero");
    return TENON_OK;
}

static tenon_status read_split(struct wishes *wishes, const tenon_model_options *options, struct devices *devices,
                               tenon_fault *fault)
{
    if (!wishes->names_devices && options->split_count > 1)
        devices_open_siblings(devices);
    const uint32_t others = devices->count - 1;
    if (wishes->names_devices ? options->split_count != others : options->split_count > others)
        return tenon_fail(fault, TENON_ERR_INVALID, "name the devices, and give each one share",
                          "the split has %u shares, but the devices beside the host number %u", options->split_count,
                          others);
    wishes->has_split = true;
    wishes->device_count = options->split_count + 1;
    for (uint32_t d = 0, share = 0; d < wishes->device_count; d++)
        wishes->shares[d] = d == devices->host ? 0 : options->split[share++];
    return TENON_OK;
}

tenon_status wishes_read(struct wishes *wishes, const tenon_model_options *options, struct devices *devices,
                         tenon_fault *fault)
{
    TENON_TRY(check_lists(options, fault));
    for (uint32_t i = 0; i < options->budget_count; i++)
        TENON_TRY(read_budget(wishes, &options->budgets[i], devices->registry, fault));
    wishes->device_layers = read_count(options->device_layers);
    wishes->host_expert_layers = read_count(options->host_expert_layers);
    wishes->names_devices = options->device != NULL;

    const bool stays_on_host = wishes->device_layers == 0 && !options->device;
    TENON_TRY(devices_open(devices, stays_on_host ? HOST_DEVICE_NAME : options->device, fault));
    wishes->device_count = devices->count;
    if (devices->count > 1)
        return options->split_count > 0 ? read_split(wishes, options, devices, fault) : TENON_OK;

    /* Not an error, so that one command line serves machines with a GPU and without. */
    if (wishes->device_layers != 0 && (wishes->device_layers != OPEN_COUNT || options->split_count > 0))
        tenon_notice(devices->core, "the host is the only device in use, so it runs every layer");
    wishes->device_layers = 0;
    return TENON_OK;
}
