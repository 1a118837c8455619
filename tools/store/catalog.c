#include "store/catalog.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "common/checksum.h"
#include "common/folders.h"
#include "common/json.h"
#include "hub/choice.h"
#include "hub/file_names.h"
#include "store/manifests.h"

#define DEEPEST_MODEL 3

static uint64_t size_of_model(const char *path, const struct stat *status, struct pool *pool)
{
    uint64_t size = 0;
    if (S_ISDIR(status->st_mode)) {
        const char *file;
        json_t *bytes;
        json_t *files = files_below(path, 0, pool);
        json_object_foreach (files, file, bytes)
            size += has_suffix(file, ".safetensors") ? (uint64_t)json_integer_value(bytes) : 0;
        return size;
    }
    size = (uint64_t)status->st_size;
    struct stat shard;
    for (long number = 2; number <= shard_count(path) && stat(shard_path(path, number, pool), &shard) == 0; number++)
        size += (uint64_t)shard.st_size;
    return size;
}

void catalog_add(struct catalog *catalog, struct entry entry)
{
    struct pool *pool = catalog->pool;
    struct stat status;
    if (!entry.path || stat(entry.path, &status) != 0 || catalog_find(catalog, entry.name))
        return;
    entry.next = NULL;
    entry.size = size_of_model(entry.path, &status, pool);
    entry.modified = status.st_mtime;
    if (!entry.digest)
        entry.digest = sha256_of(
            text_of(pool_format(pool, "%s %" PRIu64 " %lld", entry.path, entry.size, (long long)entry.modified)), pool);

    struct entry *kept = pool_allocate(pool, 1, sizeof *kept);
    *kept = entry;
    *(catalog->last ? &catalog->last->next : &catalog->first) = kept;
    catalog->last = kept;
}

static void add_from_hub(struct catalog *catalog, const char *name)
{
    struct failure ignored = {0};
    struct hub_offers offers = {0};
    const char *path = hub_resolve(name, HUB_ONLY_CACHE, NULL, &offers, catalog->pool, &ignored);
    failure_clear(&ignored);
    catalog_add(
        catalog,
        (struct entry){
            .origin = ORIGIN_HUB, .name = name, .path = path, .projector = offers.projector, .draft = offers.draft});
}

/* The projector of a model that has a folder to itself. */
static const char *lone_projector(json_t *files, const char *model)
{
    const size_t folder_length = (size_t)(file_name(model) - model);
    const char *projector = NULL;
    const char *file;
    json_t *size;
    json_object_foreach (files, file, size) {
        if (file_name(file) != file + folder_length || strncmp(file, model, folder_length) != 0)
            continue;
        if (is_model_gguf(file) && strcmp(file, model) != 0)
            return NULL;
        if (has_suffix(file, ".gguf") && is_projector(file_name(file)))
            projector = file;
    }
    return projector;
}

static void add_folder(struct catalog *catalog, const char *folder)
{
    struct pool *pool = catalog->pool;
    json_t *files = files_below(folder, DEEPEST_MODEL, pool);
    const char *file;
    json_t *size;
    json_object_foreach (files, file, size) {
        struct entry entry = {.origin = ORIGIN_FOLDER};
        const char *name = file_name(file);
        if (is_model_gguf(file)) {
            const char *projector = lone_projector(files, file);
            entry.name = name_of_file(file, pool);
            entry.path = pool_format(pool, "%s/%s", folder, file);
            entry.projector = projector ? pool_format(pool, "%s/%s", folder, projector) : NULL;
        } else if (name != file && (strcmp(name, WEIGHTS_FILE) == 0 || strcmp(name, INDEX_FILE) == 0)) {
            entry.name = pool_format(pool, "%.*s", (int)(name - file - 1), file);
            entry.path = pool_format(pool, "%s/%s", folder, entry.name);
        }
        catalog_add(catalog, entry);
    }
}

void catalog_scan(struct catalog *catalog, const char *const *folders, size_t folder_count)
{
    struct pool *pool = catalog->pool;
    add_manifests(catalog, own_store(pool), ORIGIN_OWN);
    add_manifests(catalog, ollama_store(pool), ORIGIN_OLLAMA);
    const json_t *names = hub_cached_names(pool);
    for (size_t i = 0; i < json_array_size(names); i++)
        add_from_hub(catalog, text_in(json_array_get(names, i)).data);
    for (size_t i = 0; i < folder_count; i++)
        add_folder(catalog, folders[i]);
    for (char *rest = setting("TENON_MODELS") ? pool_format(pool, "%s", setting("TENON_MODELS")) : NULL; rest;) {
        const char *folder = strsep(&rest, ":");
        if (*folder)
            add_folder(catalog, folder);
    }
}

static size_t length_without_latest(const char *name)
{
    return strlen(name) - (has_suffix(name, ":latest") ? strlen(":latest") : 0);
}

const struct entry *catalog_find(const struct catalog *catalog, const char *name)
{
    const size_t length = length_without_latest(name);
    for (const struct entry *entry = catalog->first; entry; entry = entry->next) {
        if (length_without_latest(entry->name) == length && strncasecmp(entry->name, name, length) == 0)
            return entry;
    }
    return NULL;
}

const struct entry *catalog_resolve(struct catalog *catalog, const char *name)
{
    if (!catalog_find(catalog, name) && hub_is_name(name))
        add_from_hub(catalog, name);
    const struct entry *entry = catalog_find(catalog, name);
    struct registry_name parts;
    if (!entry && read_registry_name(name, &parts, catalog->pool))
        return catalog_find(catalog, short_name(&parts, catalog->pool));
    return entry;
}
