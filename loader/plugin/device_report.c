/* The report of a registry's devices, with the backends that were rejected for each. */
#include "json/report.h"
#include "plugin/offers.h"

static bool is_by_name(const struct offer *offer)
{
    return offer->device.info.flags & TENON_DEVICE_BY_NAME;
}

/* The offer that is used for the same device as `offer`, or NULL. */
static const struct offer *find_winner(const struct offers *offers, const struct offer *offer)
{
    for (const struct offer *other = offers->first; other; other = other->next) {
        if (!other->rejection && is_same_device(&other->device.info, &offer->device.info))
            return other;
    }
    return NULL;
}

/* Leaves each device with one offer at most. */
static void hold_contest(struct offers *offers)
{
    for (struct offer *offer = offers->first; offer && !offers->is_short_of_memory; offer = offer->next) {
        if (offer->rejection)
            continue;
        const struct offer *winner = find_winner(offers, offer);
        if (winner == offer) {
            offer_passes(offers, offer);
            continue;
        }
        tenon_fault why;
        tenon_fault_set(&why, TENON_ERR_NOT_FOUND, "", "%s ranks higher for this device", winner->device.plugin);
        offer_reject(offers, offer, &why);
    }
}

/* The first winner of a backend's family, or with NULL of any. Those that are never the default come last. */
static const struct offer *first_winner(const struct offers *offers, const struct plugin *plugin)
{
    const struct offer *best = NULL;
    for (const struct offer *offer = offers->first; offer; offer = offer->next) {
        if (offer->rejection || (plugin && !backend_serves_device(plugin, offer->device.info.name)))
            continue;
        if (!best || (is_by_name(best) && !is_by_name(offer)))
            best = offer;
    }
    return best;
}

/* A backend that failed as a whole is shown with the devices of its family. What has no device to be shown with is
 * shown with the one that is used instead. */
static bool is_shown_with(const struct offers *offers, const struct offer *loser, const struct offer *winner)
{
    if (offer_has_device(loser)) {
        const struct offer *own = find_winner(offers, loser);
        return winner == (own ? own : first_winner(offers, NULL));
    }
    if (first_winner(offers, loser->plugin))
        return backend_serves_device(loser->plugin, winner->device.info.name);
    return winner == first_winner(offers, NULL);
}

static json_t *describe_rejection(const struct offer *offer)
{
    json_t *report = report_set(json_object(), "plugin", report_string(offer->device.plugin));
    report = report_set(report, "path", report_string(offer->plugin->path));
    report = report_set(report, "device", report_string(offer_has_device(offer) ? offer->device.info.name : NULL));
    report = report_set(report, "reason", report_string(offer->rejection->cause));
    return report_set(report, "remedy", report_string(offer->rejection->remedy[0] ? offer->rejection->remedy : NULL));
}

static json_t *describe_device(const struct offers *offers, const struct offer *winner)
{
    json_t *rejected = json_array();
    for (const struct offer *offer = offers->first; offer; offer = offer->next) {
        if (offer->rejection && is_shown_with(offers, offer, winner))
            rejected = report_append(rejected, describe_rejection(offer));
    }
    const tenon_device_info *info = &winner->device.info;
    json_t *report = report_set(json_object(), "name", report_string(info->name));
    report = report_set(report, "description", report_string(info->description));
    report = report_set(report, "driver", report_string(info->driver[0] ? info->driver : NULL));
    report = report_set(report, "plugin", report_string(winner->device.plugin));
    report = report_set(report, "memory_total", report_count(info->memory_total));
    report = report_set(report, "memory_free", report_count(info->memory_free));
    return report_set(report, "rejected", rejected);
}

static json_t *append_winners(json_t *devices, const struct offers *offers, bool by_name)
{
    for (const struct offer *offer = offers->first; offer; offer = offer->next) {
        if (!offer->rejection && is_by_name(offer) == by_name)
            devices = report_append(devices, describe_device(offers, offer));
    }
    return devices;
}

json_t *registry_report_devices(struct registry *registry)
{
    struct offers offers = {.registry = registry};
    while (offers_gather(&offers))
        continue;
    hold_contest(&offers);
    json_t *devices = NULL;
    if (!offers.is_short_of_memory)
        devices = append_winners(append_winners(json_array(), &offers, false), &offers, true);
    offers_free(&offers);
    return devices;
}
