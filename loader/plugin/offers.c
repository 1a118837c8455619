#include "plugin/offers.h"

#include <string.h>

#include "plugin/open.h"
#include "plugin/probe.h"
#include "sdk/remedies.h"

#define MOST_DEVICES 256

bool backend_serves_device(const struct plugin *plugin, const char *name)
{
    return manifest_serves(&plugin->manifest, name, strcspn(name, ":"));
}

bool offer_has_device(const struct offer *offer)
{
    return offer->device.info.name[0] != '\0';
}

bool is_same_device(const tenon_device_info *a, const tenon_device_info *b)
{
    static const uint8_t no_uuid[sizeof a->uuid];
    const bool has_uuid = memcmp(a->uuid, no_uuid, sizeof no_uuid) != 0;
    return (a->name[0] && strcmp(a->name, b->name) == 0) || (has_uuid && memcmp(a->uuid, b->uuid, sizeof a->uuid) == 0);
}

/* The backend after the last that was asked: by falling priority, then in the order of the search. */
static const struct plugin *next_backend(const struct offers *offers)
{
    const struct plugin *previous = offers->last;
    const struct plugin *best = NULL;
    bool is_later = false;
    for (const struct plugin *plugin = offers->registry->plugins; plugin; plugin = plugin->next) {
        const int32_t priority = plugin->manifest.priority;
        const bool is_after = !previous || priority < previous->manifest.priority ||
                              (priority == previous->manifest.priority && is_later);
        const bool is_wanted = manifest_is(&plugin->manifest, KIND_BACKEND) &&
                               (!offers->family || backend_serves_device(plugin, offers->family));
        if (is_after && is_wanted && (!best || priority > best->manifest.priority))
            best = plugin;
        is_later |= plugin == previous;
    }
    return best;
}

void offer_reject(struct offers *offers, struct offer *offer, const tenon_fault *why)
{
    offer->rejection = tenon_arena_copy(&offers->arena, why, sizeof *why);
    offers->is_short_of_memory |= !offer->rejection;
}

/* `place` is where the offers of the present priority begin. */
static void add_offer(struct offers *offers, struct offer **place, const struct device_choice *device,
                      const tenon_fault *rejection)
{
    struct offer *offer = tenon_arena_allocate(&offers->arena, 1, sizeof *offer);
    offers->is_short_of_memory |= !offer;
    if (!offer)
        return;
    const tenon_device_info *info = &device->info;
    while (*place && !is_same_device(&(*place)->device.info, info))
        place = &(*place)->next;
    while (*place && is_same_device(&(*place)->device.info, info) && (*place)->device.info.rank >= info->rank)
        place = &(*place)->next;
    *offer = (struct offer){.next = *place, .plugin = offers->last, .device = *device};
    *place = offer;
    if (rejection)
        offer_reject(offers, offer, rejection);
}

/* Only a device that is usable or declined keeps its name. */
static tenon_status describe(const struct registry *registry, struct device_choice *device, tenon_fault *why)
{
    tenon_device_info *info = &device->info;
    *info = (tenon_device_info){.size = sizeof *info};
    tenon_fault told = {0};
    const tenon_status status = device->backend.describe_device(registry->core, device->index, info, &told);

    /* What a plugin wrote may lack its NUL. */
    info->name[sizeof info->name - 1] = '\0';
    info->description[sizeof info->description - 1] = '\0';
    info->driver[sizeof info->driver - 1] = '\0';
    tenon_fault_terminate(&told);
    if (status == TENON_ERR_NOT_FOUND || !info->name[0])
        *info = (tenon_device_info){.size = sizeof *info};
    if (status != TENON_OK)
        return tenon_fail(why, status, told.remedy, "%s", told.cause[0] ? told.cause : "it found no device");
    if (!info->name[0])
        return tenon_fail(why, TENON_ERR_PLUGIN, TENON_REMEDY_PLUGIN, "its device %u has no name", device->index);
    return TENON_OK;
}

static void ask_backend(struct offers *offers, struct offer **place)
{
    const struct plugin *plugin = offers->last;
    struct device_choice device = {.plugin = plugin->manifest.name, .priority = plugin->manifest.priority};
    struct tables tables;
    tenon_fault why;
    if (plugin_is_hidden(plugin, &why) || plugin_open(plugin, &tables, &why) != TENON_OK) {
        add_offer(offers, place, &device, &why);
        return;
    }
    device.backend = tables.backend;
    for (; device.index < MOST_DEVICES; device.index++) {
        const tenon_status status = describe(offers->registry, &device, &why);
        if (status == TENON_ERR_NOT_FOUND && device.index > 0)
            return;
        add_offer(offers, place, &device, status == TENON_OK ? NULL : &why);
        if (!device.info.name[0])
            return;
    }
}

struct offer *offers_gather(struct offers *offers)
{
    struct offer **place = &offers->first;
    while (*place)
        place = &(*place)->next;
    const struct plugin *plugin = next_backend(offers);
    const int32_t priority = plugin ? plugin->manifest.priority : 0;
    for (; plugin && plugin->manifest.priority == priority; plugin = next_backend(offers)) {
        offers->last = plugin;
        ask_backend(offers, place);
    }
    return offers->is_short_of_memory ? NULL : *place;
}

bool offer_passes(struct offers *offers, struct offer *offer)
{
    tenon_fault why;
    if (!offer->rejection && probe_device(offers->registry, offer->plugin, &offer->device, &why) != TENON_OK)
        offer_reject(offers, offer, &why);
    return !offer->rejection && !offers->is_short_of_memory;
}

void offers_free(struct offers *offers)
{
    tenon_arena_free(&offers->arena);
}
