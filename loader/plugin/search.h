/* What lies behind a registry: the result of one search. It never changes afterwards, so it needs no lock. */
#ifndef TENON_LOADER_PLUGIN_SEARCH_H
#define TENON_LOADER_PLUGIN_SEARCH_H

#include "plugin/manifest.h"
#include "plugin/registry.h"
#include "sdk/bytes.h"

struct folder {
    struct folder *next;
    const char *path;
    const char *origin;
    const char *reason; /* why it was not searched, or NULL */
};

struct plugin {
    struct plugin *next; /* in the order of the search */
    const char *path;
    struct manifest manifest;
    const char *cause; /* why its file rules it out, or NULL */
    const char *remedy;
    const struct plugin *namesake; /* the last one before it of the same kind and name */
};

struct registry {
    const tenon_core *core;
    tenon_arena arena;
    struct folder *folders;
    struct plugin *plugins;
};

/* Appends lines that list the folders, and the plugins that may be of `kind`, for a failure to find one. */
void search_describe(const struct registry *registry, const char *kind, tenon_bytes *text);

#endif
