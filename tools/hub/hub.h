/* Models from a Hugging Face hub, kept in the cache that huggingface_hub uses. */
#ifndef TENON_TOOLS_HUB_HUB_H
#define TENON_TOOLS_HUB_HUB_H

#include <stdint.h>

#include "common/failure.h"

struct hub_observer {
    void (*notice)(void *user, const char *text);
    void (*progress)(void *user, const char *label, uint64_t done_bytes, uint64_t total_bytes);
    void *user;
};

enum hub_mode {
    HUB_PREFER_CACHE, /* a complete copy is used without the network */
    HUB_REFRESH,      /* ask for the newest commit, and check what is cached against it */
    HUB_ONLY_CACHE    /* never use the network, nor the observer */
};

/* What a repository has beside a GGUF model: paths, or NULL. */
struct hub_offers {
    const char *projector;
    const char *draft;
};

/* Whether `text` starts like hf.co/OWNER/REPO, in any of its spellings. */
bool hub_is_name(const char *text);

/* The path, kept in `pool`, of the model's GGUF file (the first shard) or safetensors folder. NULL on failure. */
const char *hub_resolve(const char *text, enum hub_mode mode, const struct hub_observer *observer,
                        struct hub_offers *offers, struct pool *pool, struct failure *failure);

/* The names of the models in the cache, whole or not: an array that `pool` keeps. */
json_t *hub_cached_names(struct pool *pool);

/* Removes the files of a model that tenon pulled, and keeps those that the repository's other models share. */
bool hub_remove(const char *text, struct pool *pool, struct failure *failure);

#endif
