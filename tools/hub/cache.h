/* One repository's folder in the Hugging Face cache:
 *   blobs/DIGEST             the contents
 *   snapshots/COMMIT/PATH    relative links to them
 *   refs/main                the commit, written once its files are there
 *   .tenon/COMMIT.json       the repository's listing, which tells without the network what a name stands for */
#ifndef TENON_TOOLS_HUB_CACHE_H
#define TENON_TOOLS_HUB_CACHE_H

#include "hub/choice.h"

#define DEEPEST_FOLDER 8

/* NULL if nothing is cached. */
const char *cache_commit(struct pull *pull);

const char *cache_snapshot(struct pull *pull, const char *commit);
const char *cache_listing_path(struct pull *pull, const char *commit);

/* What to hand to the library. */
const char *cache_model_path(struct pull *pull, const char *commit, const struct choice *choice);

/* The path of a cached copy that has all its weights, or NULL. In a cache that another program filled, the hub may
 * have a missing template or a better file; then `*certain` is false. */
const char *cache_find(struct pull *pull, bool *certain);

/* Makes the folders above `path`. */
bool cache_make_parents(struct pull *pull, const char *path);

/* Links `path` in the pull's snapshot to a blob. */
bool cache_link(struct pull *pull, const char *path, const char *digest);

/* Whole or not at all. */
bool cache_save(struct pull *pull, const char *path, const char *text);

bool cache_save_listing(struct pull *pull, const json_t *files);
bool cache_save_commit(struct pull *pull);

#endif
