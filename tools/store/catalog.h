/* The one list of the models on this machine, wherever they lie (docs/store.md). */
#ifndef TENON_TOOLS_STORE_CATALOG_H
#define TENON_TOOLS_STORE_CATALOG_H

#include <time.h>

#include "common/text.h"

enum origin { ORIGIN_GIVEN, ORIGIN_OWN, ORIGIN_OLLAMA, ORIGIN_HUB, ORIGIN_FOLDER };

/* What a model doesn't have is NULL. */
struct entry {
    struct entry *next;
    enum origin origin;
    const char *name;
    const char *path;
    const char *projector;
    const char *draft;
    const char *adapter;
    const char *system;
    json_t *parameters; /* Ollama's options */

    const char *digest; /* of its manifest, or else of its path, size and time */
    uint64_t size;
    time_t modified;
};

/* Set `pool`, which keeps everything. Of entries with one name, the first counts. */
struct catalog {
    struct pool *pool;
    struct entry *first;
    struct entry *last;
};

/* Fills in the size, the time and the digest. Leaves out a model whose file is gone. */
void catalog_add(struct catalog *catalog, struct entry entry);

/* Adds tenon's own store, Ollama's, the Hugging Face cache, `folders`, and those of TENON_MODELS. */
void catalog_scan(struct catalog *catalog, const char *const *folders, size_t folder_count);

/* Among those added so far, or NULL. Case doesn't count, nor does ":latest". A name is never taken for a path. */
const struct entry *catalog_find(const struct catalog *catalog, const char *name);

/* The same, but a name of the hub or a registry may have any of its spellings. */
const struct entry *catalog_resolve(struct catalog *catalog, const char *name);

#endif
