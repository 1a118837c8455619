/* The candidates that a choice passed over: notices if it succeeds, and part of the fault if it fails. */
#ifndef TENON_LOADER_PLUGIN_REFUSALS_H
#define TENON_LOADER_PLUGIN_REFUSALS_H

#include "plugin/search.h"

/* A zeroed one is empty and ready. */
struct refusals {
    tenon_bytes lines; /* each ends in a NUL */
    char first_remedy[sizeof((tenon_fault *)0)->remedy];
};

void refusals_add(struct refusals *refusals, const struct plugin *plugin, const tenon_fault *why);

/* Both of these free the refusals. */
tenon_status refusals_announce(struct refusals *refusals, const struct registry *registry, const struct plugin *chosen,
                               tenon_fault *fault);

/* Adds the refusals and the search for plugins of `kind` to `fault`, and returns its code. */
tenon_status refusals_explain(struct refusals *refusals, const struct registry *registry, const char *kind,
                              tenon_fault *fault);

#endif
