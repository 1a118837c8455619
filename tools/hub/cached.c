/* The models that the cache already has: listing them, and removing one. No network is used. */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/folders.h"
#include "hub/cache.h"
#include "hub/file_names.h"

static const char *find_quietly(const char *name, struct hub_offers *offers, struct pool *pool)
{
    struct failure ignored = {0};
    const char *path = hub_resolve(name, HUB_ONLY_CACHE, NULL, offers, pool, &ignored);
    failure_clear(&ignored);
    return path;
}

static void list_repository(const char *repository, json_t *names, struct pool *pool)
{
    struct failure ignored = {0};
    struct pull pull = {.pool = pool, .failure = &ignored};
    const char *bare = pool_format(pool, "hf.co/%s", repository);
    const char *commit = pull_read_name(&pull, bare) && pull_read_settings(&pull) ? cache_commit(&pull) : NULL;
    failure_clear(&ignored);
    if (!commit)
        return;

    const char *snapshot = cache_snapshot(&pull, commit);
    struct hub_offers offers;
    const char *path = find_quietly(bare, &offers, pool);
    if (path && strcmp(path, snapshot) == 0)
        json_array_append_new(names, json_string(bare));
    const char *file;
    json_t *size;
    json_t *files = files_below(snapshot, DEEPEST_FOLDER, pool);
    json_object_foreach (files, file, size) {
        if (!is_model_gguf(file))
            continue;
        const struct text label = label_of(file);
        const char *name = pool_format(pool, "%s:%.*s", bare, (int)label.length, label.data);
        path = find_quietly(name, &offers, pool);
        const bool label_means_it = path && strcmp(path + strlen(snapshot) + 1, file) == 0;
        json_array_append_new(names, json_string(label_means_it ? name : pool_format(pool, "%s:%s", bare, file)));
    }
}

json_t *hub_cached_names(struct pool *pool)
{
    json_t *names = pool_json(pool, must_have(json_array()));
    struct dirent **entries = NULL;
    const int count = scandir(pull_cache_root(pool), &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        const char *owner = after_prefix(entries[i]->d_name, "models--");
        const char *gap = owner ? strstr(owner, "--") : NULL;
        if (gap)
            list_repository(pool_format(pool, "%.*s/%s", (int)(gap - owner), owner, gap + 2), names, pool);
        free(entries[i]);
    }
    free(entries);
    return names;
}

static bool is_linked(struct pull *pull, const char *blob)
{
    const char *snapshots = pool_format(pull->pool, "%s/snapshots", pull->folder);
    json_t *files = files_below(snapshots, DEEPEST_FOLDER + 1, pull->pool);
    const char *file;
    json_t *size;
    json_object_foreach (files, file, size) {
        const char *target = pool_keep(pull->pool, realpath(pool_format(pull->pool, "%s/%s", snapshots, file), NULL));
        if (target && strcmp(target, blob) == 0)
            return true;
    }
    return false;
}

/* The blob goes too, unless another snapshot has it or it lies outside the repository's folder. */
static bool remove_file(struct pull *pull, const char *path)
{
    const char *blob = pool_keep(pull->pool, realpath(path, NULL));
    const char *folder = pool_keep(pull->pool, realpath(pull->folder, NULL));
    if (unlink(path) != 0)
        return fail_system(pull->failure, "remove", path);
    if (blob && folder && after_prefix(blob, pool_format(pull->pool, "%s/blobs/", folder)) && !is_linked(pull, blob))
        unlink(blob);
    return true;
}

static bool has_other_model(json_t *files, const struct choice *choice)
{
    const char *file;
    json_t *size;
    json_object_foreach (files, file, size) {
        if (is_model_gguf(file) && !json_object_get(choice->paths, file))
            return true;
    }
    return false;
}

bool hub_remove(const char *text, struct pool *pool, struct failure *failure)
{
    struct pull pull = {.pool = pool, .failure = failure};
    if (!pull_read_name(&pull, text) || !pull_read_settings(&pull))
        return false;
    const char *commit = cache_commit(&pull);
    if (!commit || access(cache_listing_path(&pull, commit), F_OK) != 0)
        return fail(failure, "Remove it with the program that downloaded it.", "tenon did not pull %s", text);

    const char *snapshot = cache_snapshot(&pull, commit);
    json_t *files = files_below(snapshot, DEEPEST_FOLDER, pool);
    struct choice choice;
    if (!choose_files(&pull, files, &choice) || !choose_indexed_shards(&pull, snapshot, &choice))
        return false;
    const char *const offers[] = {choice.offers.projector, choice.offers.draft};
    for (size_t i = 0; i < COUNT_OF(offers) && has_other_model(files, &choice); i++) {
        if (offers[i])
            json_object_del(choice.paths, offers[i]);
    }
    const char *file;
    json_t *chosen;
    json_object_foreach (choice.paths, file, chosen) {
        if (json_object_get(files, file) && !remove_file(&pull, pool_format(pool, "%s/%s", snapshot, file)))
            return false;
    }
    return true;
}
