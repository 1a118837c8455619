/* Changing tenon's own store. Ollama's store and plain folders are never written. */
#ifndef TENON_TOOLS_STORE_STORE_H
#define TENON_TOOLS_STORE_STORE_H

#include "hub/hub.h"
#include "store/catalog.h"

/* Pulls [HOST/][NAMESPACE/]MODEL[:TAG] from an Ollama registry, and returns the path of its weights, or NULL. With
 * `is_insecure` the registry speaks plain HTTP. */
const char *store_pull(const char *text, bool is_insecure, const struct hub_observer *observer, struct pool *pool,
                       struct failure *failure);

/* Gives a model one more name. No weights are copied. */
bool store_copy(const struct entry *source, const char *text, struct pool *pool, struct failure *failure);

/* Whether the store has a manifest of that name, even one whose files are gone. */
bool store_has(const char *text, struct pool *pool);

/* Removes a name of the store, with the files that no other name needs, or a model that tenon pulled from the hub. */
bool store_remove(struct catalog *catalog, const char *name, struct failure *failure);

#endif
