/* Stores in Ollama's layout, which tenon's own has too:
 *   manifests/HOST/NAMESPACE/MODEL/TAG    JSON that lists a model's layers by their digests
 *   blobs/sha256-DIGEST                   the layers */
#ifndef TENON_TOOLS_STORE_MANIFESTS_H
#define TENON_TOOLS_STORE_MANIFESTS_H

#include "store/catalog.h"

#define DEFAULT_REGISTRY "registry.ollama.ai"
#define BLOB_PREFIX "sha256-"
#define MANIFEST_DEPTH 3
#define MOST_MANIFEST_BYTES (1 << 20)

/* In tenon's store a manifest may have this member in place of layers: the paths of a model that lies elsewhere. */
#define REFERENCE_KEY "tenon.reference/1"

/* [HOST/][NAMESPACE/]MODEL[:TAG] */
struct registry_name {
    const char *host;
    const char *space;
    const char *model;
    const char *tag;
    bool is_plain_http; /* it began with http:// */
};

/* False unless every part is safe as a file's name. */
bool read_registry_name(const char *text, struct registry_name *name, struct pool *pool);

/* Without the default host and namespace. */
const char *short_name(const struct registry_name *name, struct pool *pool);

const char *own_store(struct pool *pool);
const char *ollama_store(struct pool *pool);
const char *manifest_path(const char *store, const struct registry_name *name, struct pool *pool);
const char *layer_path(const char *store, const char *digest, struct pool *pool);

/* The hexadecimal digits of a layer's digest; NULL if it has no well-formed one. */
const char *layer_digest(const json_t *layer);

/* "model", "system", "params"…; "" for another kind of layer. */
const char *layer_kind(const json_t *layer);

void add_manifests(struct catalog *catalog, const char *store, enum origin origin);

#endif
