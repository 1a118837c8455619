/* Choosing a device, and the backend that runs it. */
#include <string.h>

#include "plugin/offers.h"
#include "plugin/refusals.h"

static bool is_wanted(const struct offer *offer, const char *name)
{
    const tenon_device_info *info = &offer->device.info;
    if (!name)
        return offer_has_device(offer) && !(info->flags & TENON_DEVICE_BY_NAME);
    const size_t length = strlen(name);
    return offer_has_device(offer) && strncmp(info->name, name, length) == 0 &&
           (info->name[length] == '\0' || info->name[length] == ':');
}

static bool is_taken(struct offers *offers, struct offer *offer, const struct device_taker *taker)
{
    if (!offer_passes(offers, offer))
        return false;
    tenon_fault why = {0};
    if (taker->take(taker->user, &offer->device, &why) == TENON_OK)
        return true;
    offer_reject(offers, offer, &why);
    return false;
}

static const struct offer *take_best(struct offers *offers, const struct device_taker *taker)
{
    for (struct offer *offer = offers_gather(offers); offer;
         offer = offer->next ? offer->next : offers_gather(offers)) {
        if (is_wanted(offer, offers->family) && is_taken(offers, offer, taker))
            return offer;
    }
    return NULL;
}

/* Once for each backend that has devices, but none that is wanted. */
static void refuse_unwanted(const struct offers *offers, const struct offer *offer, struct refusals *refusals)
{
    const char *name = offers->family;
    for (const struct offer *other = offers->first; other; other = other->next) {
        if (other->plugin == offer->plugin && (is_wanted(other, name) || other->device.index < offer->device.index))
            return;
    }
    tenon_bytes names = {0};
    for (const struct offer *other = offers->first; other; other = other->next) {
        if (other->plugin == offer->plugin && offer_has_device(other))
            tenon_bytes_print(&names, "%s%s", names.length > 0 ? ", " : "", other->device.info.name);
    }
    tenon_fault why;
    tenon_fault_set(
        &why, TENON_ERR_NOT_FOUND, "name one of the devices that there are", "%s %s",
        name ? "it has only" : "it has only devices that must be asked for by name:", tenon_bytes_string(&names));
    refusals_add(refusals, offer->plugin, &why);
    tenon_bytes_free(&names);
}

/* Returns the first rejected offer of a wanted device, if there is one before `chosen`. */
static const struct offer *list_refusals(const struct offers *offers, const struct offer *chosen,
                                         struct refusals *refusals)
{
    const struct offer *first_wanted = NULL;
    for (const struct offer *offer = offers->first; offer != chosen; offer = offer->next) {
        if (!offer_has_device(offer)) {
            refusals_add(refusals, offer->plugin, offer->rejection);
        } else if (is_wanted(offer, offers->family)) {
            tenon_fault why = *offer->rejection;
            tenon_fault_locate(&why, "%s", offer->device.info.name);
            refusals_add(refusals, offer->plugin, &why);
            first_wanted = first_wanted ? first_wanted : offer;
        } else {
            refuse_unwanted(offers, offer, refusals);
        }
    }
    return first_wanted;
}

static tenon_status conclude(const struct offers *offers, const struct offer *chosen, tenon_fault *fault)
{
    if (offers->is_short_of_memory)
        return tenon_fail_memory(fault, "the choice of a device");
    struct refusals refusals = {0};
    const struct offer *rejected = list_refusals(offers, chosen, &refusals);
    if (chosen)
        return refusals_announce(&refusals, offers->registry, chosen->plugin, fault);

    const char *remedy = "use a name that `tenon devices` lists, or put a backend (backend-NAME.so) in one of those "
                         "folders or in TENON_PLUGIN_PATH";
    if (rejected)
        tenon_fault_set(fault, rejected->rejection->code, remedy, "no backend can use %s", rejected->device.info.name);
    else if (offers->family)
        tenon_fault_set(fault, TENON_ERR_NOT_FOUND, remedy, "there is no device called \"%.200s\"", offers->family);
    else
        tenon_fault_set(fault, TENON_ERR_NOT_FOUND, remedy, "no usable backend offers a device");
    return refusals_explain(&refusals, offers->registry, KIND_BACKEND, fault);
}

tenon_status registry_choose_device(struct registry *registry, const char *name, const struct device_taker *taker,
                                    tenon_fault *fault)
{
    struct offers offers = {.registry = registry, .family = name};
    const tenon_status status = conclude(&offers, take_best(&offers, taker), fault);
    offers_free(&offers);
    return status;
}

static tenon_status copy_choice(void *copy, const struct device_choice *choice, tenon_fault *why)
{
    (void)why;
    *(struct device_choice *)copy = *choice;
    return TENON_OK;
}

tenon_status registry_find_device(struct registry *registry, const char *name, struct device_choice *choice,
                                  tenon_fault *fault)
{
    return registry_choose_device(registry, name, &(struct device_taker){copy_choice, choice}, fault);
}

static bool is_sibling(const struct offer *offer, const struct device_choice *first)
{
    const tenon_device_info *info = &offer->device.info;
    const size_t family = strcspn(first->info.name, ":") + 1;
    return strncmp(info->name, first->info.name, family) == 0 && offer->device.index > first->index &&
           !(info->flags & (TENON_DEVICE_HOST_POOL | TENON_DEVICE_BY_NAME));
}

void registry_choose_siblings(struct registry *registry, const struct device_choice *first,
                              const struct device_taker *taker)
{
    struct offers offers = {.registry = registry, .family = first->info.name};
    const tenon_device_info *taken = &first->info;
    struct offer *offer = offers_gather(&offers);
    while (offer && offers.last->manifest.priority > first->priority)
        offer = offers_gather(&offers);
    for (; offer && !offers.is_short_of_memory; offer = offer->next) {
        if (!is_sibling(offer, first) || is_same_device(taken, &offer->device.info))
            continue;
        if (is_taken(&offers, offer, taker))
            taken = &offer->device.info;
        else if (offer->rejection)
            tenon_notice(registry->core, "going on without device %s (backend %s): %s", offer->device.info.name,
                         offer->device.plugin, offer->rejection->cause);
    }
    if (offers.is_short_of_memory)
        tenon_notice(registry->core, "going on without further devices: out of memory");
    offers_free(&offers);
}
