#include "store/store.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "common/folders.h"
#include "common/json.h"
#include "common/output.h"
#include "hub/cache.h"
#include "hub/download.h"
#include "hub/http.h"
#include "store/manifests.h"

#define MANIFEST_TYPE "application/vnd.docker.distribution.manifest.v2+json"

static bool read_name(const char *text, struct registry_name *name, struct pull *pull)
{
    return read_registry_name(text, name, pull->pool) ||
           fail(pull->failure, "Write MODEL, MODEL:TAG or NAMESPACE/MODEL:TAG, in letters, digits and . _ -",
                "\"%.200s\" is not the name of a model", text);
}

static struct pull open_store(struct pool *pool, struct failure *failure)
{
    const char *store = own_store(pool);
    return (struct pull){.pool = pool,
                         .failure = failure,
                         .folder = store,
                         .lock_folder = pool_format(pool, "%s/.locks", store),
                         .blob_prefix = BLOB_PREFIX};
}

/* Whoever adds a name shares it, and whoever removes blobs has it alone. Returns a descriptor to close, or -1. */
static int lock_store(struct pull *pull, int how)
{
    const char *path = pool_format(pull->pool, "%s/store.lock", pull->lock_folder);
    if (!cache_make_parents(pull, path))
        return -1;
    const int lock = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (lock < 0)
        fail_system(pull->failure, "create", path);
    else
        flock(lock, how);
    return lock;
}

/* By the manifests' text, so that a damaged one still protects its blobs. */
static bool is_needed(struct pull *pull, const char *digest)
{
    const char *folder = pool_format(pull->pool, "%s/manifests", pull->folder);
    json_t *files = files_below(folder, MANIFEST_DEPTH, pull->pool);
    const char *file;
    json_t *size;
    json_object_foreach (files, file, size) {
        const char *path = pool_format(pull->pool, "%s/%s", folder, file);
        const struct text text = read_small_file(path, MOST_MANIFEST_BYTES, pull->pool);
        if (!text.data || memmem(text.data, text.length, digest, strlen(digest)))
            return true;
    }
    return false;
}

/* Of a manifest that is gone. Waits for the pulls that are under way. */
static void release_blobs(struct pull *pull, const json_t *manifest)
{
    const json_t *layers = json_object_get(manifest, "layers");
    const int lock = json_array_size(layers) > 0 ? lock_store(pull, LOCK_EX) : -1;
    if (lock < 0)
        return;
    for (size_t i = 0; i < json_array_size(layers); i++) {
        const char *digest = layer_digest(json_array_get(layers, i));
        if (digest && !is_needed(pull, digest))
            unlink(layer_path(pull->folder, digest, pull->pool));
    }
    close(lock);
}

static json_t *load_manifest(struct pull *pull, const struct registry_name *name)
{
    return pool_json(pull->pool, json_load_file(manifest_path(pull->folder, name, pull->pool), 0, NULL));
}

static bool save_manifest(struct pull *pull, const struct registry_name *name, const json_t *manifest)
{
    const char *text = pool_keep(pull->pool, must_have(json_dumps(manifest, JSON_COMPACT | JSON_ENCODE_ANY)));
    return cache_save(pull, manifest_path(pull->folder, name, pull->pool), text);
}

static bool download_layers(struct pull *pull, const char *address, const json_t *layers, const char **weights)
{
    for (size_t i = 0; i < json_array_size(layers); i++) {
        const json_t *layer = json_array_get(layers, i);
        const char *digest = layer_digest(layer);
        if (!digest || integer_field(layer, "size") < 0)
            return fail(pull->failure, "Check the registry.", "layer %zu of %s has no proper digest and size", i,
                        pull->repository);
        const struct remote_file file = {.path = pool_format(pull->pool, "sha256:%s", digest),
                                         .url = pool_format(pull->pool, "%s/blobs/sha256:%s", address, digest),
                                         .digest = digest,
                                         .size = (uint64_t)integer_field(layer, "size")};
        if (!download_file(pull, &file))
            return false;
        if (strcmp(layer_kind(layer), "model") == 0)
            *weights = layer_path(pull->folder, digest, pull->pool);
    }
    return *weights || fail(pull->failure, "Choose a tag with GGUF weights; a cloud model has none.",
                            "%s has no layer of weights", pull->repository);
}

static const char *pull_named(struct pull *pull, const struct registry_name *name)
{
    const char *address = pool_format(pull->pool, "%s/v2/%s/%s", pull->endpoint, name->space, name->model);
    struct response response;
    pull->accept = MANIFEST_TYPE;
    const json_t *manifest = pool_json(
        pull->pool, http_get_json(pull, pool_format(pull->pool, "%s/manifests/%s", address, name->tag), &response));
    pull->accept = NULL;
    if (!manifest && (response.status == 401 || response.status == 403 || response.status == 404))
        fail(pull->failure, "Check the name and the tag. For the Hugging Face hub, write hf.co/OWNER/REPO.",
             "%s has no public model %s", name->host, pull->repository);

    /* Only the layers are kept: any other member could pass for a reference to a file of this machine. */
    json_t *layers = json_object_get(manifest, "layers");
    const json_t *kept = pool_json(pull->pool, pack("{s:i, s:O?}", "schemaVersion", 2, "layers", layers));
    const char *weights = NULL;
    return manifest && download_layers(pull, address, layers, &weights) && save_manifest(pull, name, kept) ? weights
                                                                                                           : NULL;
}

const char *store_pull(const char *text, bool is_insecure, const struct hub_observer *observer, struct pool *pool,
                       struct failure *failure)
{
    struct pull pull = open_store(pool, failure);
    struct registry_name name;
    if (!read_name(text, &name, &pull))
        return NULL;
    pull.observer = observer;
    pull.mode = HUB_REFRESH;
    pull.patience = pull_patience();
    pull.repository = short_name(&name, pool);
    pull.endpoint = pool_format(pool, "%s://%s", is_insecure || name.is_plain_http ? "http" : "https", name.host);
    if (setting("TENON_REGISTRY") && strcmp(name.host, DEFAULT_REGISTRY) == 0)
        pull.endpoint = setting("TENON_REGISTRY");

    const int lock = lock_store(&pull, LOCK_SH);
    if (lock < 0)
        return NULL;
    const json_t *replaced = load_manifest(&pull, &name);
    const char *weights = pull_named(&pull, &name);
    curl_easy_cleanup(pull.curl);
    close(lock);
    if (weights && !json_equal(replaced, load_manifest(&pull, &name)))
        release_blobs(&pull, replaced);
    return weights;
}

/* Links in the Hugging Face cache stay as they are, since a shard is found by its name. */
static const char *absolute(const char *path, struct pool *pool)
{
    if (!path || path[0] == '/')
        return path;
    return pool_format(pool, "%s/%s", (char *)pool_keep(pool, must_have(get_current_dir_name())), path);
}

static json_t *manifest_for(struct pull *pull, const struct entry *source)
{
    struct pool *pool = pull->pool;
    struct registry_name name;
    if (source->origin == ORIGIN_OWN && read_registry_name(source->name, &name, pool))
        return load_manifest(pull, &name);
    return pool_json(pool, json_pack("{s:{s:s, s:s*, s:s*, s:s*, s:s*, s:O*}}", REFERENCE_KEY, "path",
                                     absolute(source->path, pool), "projector", absolute(source->projector, pool),
                                     "draft", absolute(source->draft, pool), "adapter", absolute(source->adapter, pool),
                                     "system", source->system, "parameters", source->parameters));
}

bool store_copy(const struct entry *source, const char *text, struct pool *pool, struct failure *failure)
{
    struct pull pull = open_store(pool, failure);
    struct registry_name name;
    const int lock = read_name(text, &name, &pull) ? lock_store(&pull, LOCK_SH) : -1;
    if (lock < 0)
        return false;
    const json_t *replaced = load_manifest(&pull, &name);
    const json_t *manifest = manifest_for(&pull, source);
    const bool saved = manifest ? save_manifest(&pull, &name, manifest)
                                : fail(failure, "Give its files names in UTF-8.", "cannot describe %s", source->name);
    close(lock);
    if (saved)
        release_blobs(&pull, replaced);
    return saved;
}

bool store_has(const char *text, struct pool *pool)
{
    struct registry_name name;
    return read_registry_name(text, &name, pool) && access(manifest_path(own_store(pool), &name, pool), F_OK) == 0;
}

static bool remove_own(struct pull *pull, const char *text)
{
    struct registry_name name;
    if (!read_name(text, &name, pull))
        return false;
    const char *path = manifest_path(pull->folder, &name, pull->pool);
    const json_t *manifest = load_manifest(pull, &name);
    if (unlink(path) != 0)
        return fail_system(pull->failure, "remove", path);
    release_blobs(pull, manifest);
    return true;
}

bool store_remove(struct catalog *catalog, const char *name, struct failure *failure)
{
    struct pull pull = open_store(catalog->pool, failure);
    const struct entry *entry = catalog_resolve(catalog, name);
    if (store_has(name, catalog->pool) || (entry && entry->origin == ORIGIN_OWN))
        return remove_own(&pull, store_has(name, catalog->pool) ? name : entry->name);
    if (!entry)
        return fail(failure, "`tenon list` shows the names.", "there is no model %s", name);
    if (entry->origin == ORIGIN_OLLAMA)
        return fail(failure, "Use Ollama to remove it.", "%s is in Ollama's store, which tenon only reads", name);
    if (entry->origin != ORIGIN_HUB)
        return fail(failure, "Delete the file yourself.", "%s is a file of yours, which tenon only reads", name);
    for (const struct entry *other = catalog->first; other; other = other->next) {
        if (other->origin == ORIGIN_OWN && strcmp(other->path, absolute(entry->path, catalog->pool)) == 0)
            return fail(failure, "Remove that first.", "%s is a copy of %s, and needs its files", other->name, name);
    }
    return hub_remove(entry->name, catalog->pool, failure);
}
