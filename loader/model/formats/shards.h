/* Models in several files, called NAME-00001-of-00003.gguf and so on. */
#ifndef TENON_LOADER_MODEL_FORMATS_SHARDS_H
#define TENON_LOADER_MODEL_FORMATS_SHARDS_H

#include "model/store.h"

struct shard_name {
    const char *path;
    size_t number_at; /* where the first number stands in `path` */
    int number_digits;
    int64_t number; /* from 1 */
    int64_t count;
};

/* False unless the last part of `path` holds -NUMBER-of-COUNT. Keeps `path`. */
bool shard_name_parse(const char *path, struct shard_name *name);

/* Passes on what became of reading a shard, unless the store tolerates faults. */
tenon_status shards_tolerate(struct store *store, tenon_status status, const tenon_fault *fault);

/* The paths of all the shards, in the store's arena. One that is missing is refused, or tolerated and NULL. */
tenon_status shards_find(struct store *store, const struct shard_name *name, const char *const **paths,
                         tenon_fault *fault);

/* Reads the GGUF file at the store's path, and the other shards if it is one. */
tenon_status shards_read_gguf(struct store *store, tenon_fault *fault);

#endif
