/* What the backends of a registry offer. Several may offer one device. */
#ifndef TENON_LOADER_PLUGIN_OFFERS_H
#define TENON_LOADER_PLUGIN_OFFERS_H

#include "plugin/search.h"

struct offer {
    struct offer *next;
    const struct plugin *plugin;
    struct device_choice device; /* it has no name if the backend failed as a whole */
    tenon_fault *rejection;      /* NULL unless it is ruled out */
};

/* The best first: by falling priority, the offers of one device together and by falling rank, and otherwise in the
 * order of the search. Starts zeroed but for the first two members. */
struct offers {
    const struct registry *registry;
    const char *family;        /* a device's name: only the backends of its family are opened. NULL for all */
    const struct plugin *last; /* that was asked */
    struct offer *first;
    tenon_arena arena;
    bool is_short_of_memory;
};

/* Adds the offers of the backends of the next lower priority. Returns the first of them, or NULL if none is left. */
struct offer *offers_gather(struct offers *offers);

void offers_free(struct offers *offers);

void offer_reject(struct offers *offers, struct offer *offer, const tenon_fault *why);

/* Whether an offer stands, once it is probed. */
bool offer_passes(struct offers *offers, struct offer *offer);

bool offer_has_device(const struct offer *offer);

/* By name, or by UUID. */
bool is_same_device(const tenon_device_info *a, const tenon_device_info *b);

/* Whether a backend serves the family of a device: the part of its name before any colon. */
bool backend_serves_device(const struct plugin *plugin, const char *name);

#endif
