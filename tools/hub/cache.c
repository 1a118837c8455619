#include "hub/cache.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/checksum.h"
#include "common/folders.h"
#include "common/output.h"

const char *cache_snapshot(struct pull *pull, const char *commit)
{
    return pool_format(pull->pool, "%s/snapshots/%s", pull->folder, commit);
}

const char *cache_model_path(struct pull *pull, const char *commit, const struct choice *choice)
{
    const char *snapshot = cache_snapshot(pull, commit);
    pull->offers.projector =
        choice->offers.projector ? pool_format(pull->pool, "%s/%s", snapshot, choice->offers.projector) : NULL;
    pull->offers.draft = choice->offers.draft ? pool_format(pull->pool, "%s/%s", snapshot, choice->offers.draft) : NULL;
    return choice->gguf ? pool_format(pull->pool, "%s/%s", snapshot, choice->gguf) : snapshot;
}

const char *cache_listing_path(struct pull *pull, const char *commit)
{
    return pool_format(pull->pool, "%s/.tenon/%s.json", pull->folder, commit);
}

static const char *reference_path(struct pull *pull)
{
    return pool_format(pull->pool, "%s/refs/main", pull->folder);
}

const char *cache_commit(struct pull *pull)
{
    FILE *file = fopen(reference_path(pull), "r");
    if (!file)
        return NULL;
    char *commit = pool_allocate(pull->pool, COMMIT_DIGITS + 1, 1);
    const bool read = fgets(commit, COMMIT_DIGITS + 1, file) != NULL;
    fclose(file);
    return read && is_hexadecimal(commit, COMMIT_DIGITS) ? commit : NULL;
}

/* `listing` may be NULL; where it gives a size, the file must have it. */
static bool is_whole(struct pull *pull, const char *snapshot, const json_t *present, const json_t *listing,
                     struct choice *choice)
{
    if (!choose_indexed_shards(pull, snapshot, choice))
        return false;
    const char *path;
    json_t *chosen;
    json_object_foreach (choice->paths, path, chosen) {
        const json_t *size = json_object_get(present, path);
        const json_t *listed = json_object_get(json_object_get(listing, path), "size");
        if (!size || (json_integer_value(listed) > 0 && !json_equal(size, listed)))
            return false;
    }
    return true;
}

static bool has_tokenizer_and_template(struct pull *pull, const char *snapshot, const json_t *present)
{
    const char *path = pool_format(pull->pool, "%s/" TOKENIZER_CONFIG_FILE, snapshot);
    const json_t *config = pool_json(pull->pool, json_load_file(path, JSON_DECODE_INT_AS_REAL, NULL));
    return config && json_object_get(present, TOKENIZER_FILE) &&
           (json_object_get(config, "chat_template") || json_object_get(present, TEMPLATE_FILE));
}

const char *cache_find(struct pull *pull, bool *certain)
{
    const char *commit = cache_commit(pull);
    if (!commit)
        return NULL;
    const char *snapshot = cache_snapshot(pull, commit);
    json_t *present = files_below(snapshot, DEEPEST_FOLDER, pull->pool);

    struct choice choice;
    json_t *listing = pool_json(pull->pool, json_load_file(cache_listing_path(pull, commit), 0, NULL));
    if (listing && choose_files(pull, listing, &choice))
        *certain = true;
    else if (choose_files(pull, present, &choice))
        *certain = choice.gguf ? choice.exact : has_tokenizer_and_template(pull, snapshot, present);
    else
        return NULL;
    return is_whole(pull, snapshot, present, listing, &choice) ? cache_model_path(pull, commit, &choice) : NULL;
}

bool cache_make_parents(struct pull *pull, const char *path)
{
    char *parent = pool_format(pull->pool, "%s", path);
    for (char *slash = strchr(parent + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(parent, 0777) != 0 && errno != EEXIST)
            return fail(pull->failure,
                        pull->blob_prefix ? "Set XDG_DATA_HOME to a folder that you can write to."
                                          : "Set HF_HOME or HF_HUB_CACHE to a folder that you can write to.",
                        "cannot create %s: %s", parent, strerror(errno));
        *slash = '/';
    }
    return true;
}

bool cache_link(struct pull *pull, const char *path, const char *digest)
{
    const char *target = pool_format(pull->pool, "../../blobs/%s", digest);
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        target = pool_format(pull->pool, "../%s", target);
    const char *link = pool_format(pull->pool, "%s/%s", cache_snapshot(pull, pull->snapshot), path);
    const char *blob = pool_format(pull->pool, "%s/blobs/%s", pull->folder, digest);
    const char *fresh_link = pool_format(pull->pool, "%s.link", blob);
    if (!cache_make_parents(pull, link))
        return false;

    /* On a file system without links, the blob itself moves into the snapshot. */
    unlink(fresh_link);
    const bool linked = symlink(target, fresh_link) == 0;
    const bool links_unsupported = !linked && (errno == EPERM || errno == EOPNOTSUPP || errno == ENOSYS);
    if ((!linked && !links_unsupported) || rename(linked ? fresh_link : blob, link) != 0)
        return fail_system(pull->failure, "create", link);
    return true;
}

bool cache_save(struct pull *pull, const char *path, const char *text)
{
    struct output output;
    if (!cache_make_parents(pull, path) || !output_open(&output, path, pull->pool, pull->failure))
        return false;
    return output_close(&output, output_write(&output, text, strlen(text), pull->failure), pull->failure);
}

bool cache_save_listing(struct pull *pull, const json_t *files)
{
    const char *text = pool_keep(pull->pool, json_dumps(files, JSON_COMPACT));
    return cache_save(pull, cache_listing_path(pull, pull->snapshot), text ? text : "{}");
}

bool cache_save_commit(struct pull *pull)
{
    return cache_save(pull, reference_path(pull), pull->snapshot);
}
