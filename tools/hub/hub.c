#include "hub/hub.h"

#include "hub/cache.h"
#include "hub/download.h"

/* Names the snapshot of a plain file server, which knows of no commits. */
#define UNKNOWN_COMMIT "0000000000000000000000000000000000000000"

void pull_notice(struct pull *pull, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    pull->observer->notice(pull->observer->user, pool_keep(pull->pool, format_list(format, arguments)));
    va_end(arguments);
}

/* Downloads what the choice holds and `done` doesn't. */
static bool download_choice(struct pull *pull, json_t *files, const struct choice *choice, json_t *done)
{
    const char *path;
    json_t *chosen;
    json_object_foreach (choice->paths, path, chosen) {
        if (json_object_get(done, path))
            continue;
        struct remote_file file;
        if (!describe_file(pull, files, path, &file))
            return false;
        if (!pull->snapshot) {
            pull->snapshot = pull->commit ? pull->commit : UNKNOWN_COMMIT;
            if (!cache_save_listing(pull, files))
                return false;
        }
        if (!download_file(pull, &file))
            return false;
        json_object_set_new_nocheck(done, path, json_true());
    }
    return true;
}

static const char *pull_model(struct pull *pull)
{
    if (pull->offline) {
        pull->unreachable = true;
        fail(pull->failure, "Unset HF_HUB_OFFLINE to pull it.", "cannot ask the hub for %s: HF_HUB_OFFLINE is set",
             pull->repository);
        return NULL;
    }
    struct choice choice;
    json_t *files = list_files(pull);
    json_t *done = pool_json(pull->pool, json_object());
    const bool pulled = files && choose_files(pull, files, &choice) && download_choice(pull, files, &choice, done) &&
                        choose_indexed_shards(pull, cache_snapshot(pull, pull->snapshot), &choice) &&
                        download_choice(pull, files, &choice, done) && cache_save_commit(pull);
    return pulled ? cache_model_path(pull, pull->snapshot, &choice) : NULL;
}

const char *hub_resolve(const char *text, enum hub_mode mode, const struct hub_observer *observer,
                        struct hub_offers *offers, struct pool *pool, struct failure *failure)
{
    struct pull pull = {.pool = pool, .failure = failure, .observer = observer, .mode = mode};
    if (!pull_read_name(&pull, text) || !pull_read_settings(&pull))
        return NULL;

    bool certain = false;
    const char *cached = cache_find(&pull, &certain);
    const bool is_settled = mode == HUB_ONLY_CACHE || (cached && certain && mode == HUB_PREFER_CACHE);
    const char *path = is_settled ? cached : pull_model(&pull);
    curl_easy_cleanup(pull.curl);

    /* Once a download has begun, the cached copy is known to be old or damaged. */
    if (!path && cached && pull.unreachable && !pull.snapshot) {
        pull_notice(&pull, "%s; using the cached copy", failure->cause);
        path = cached;
    }
    *offers = pull.offers;
    if (path)
        failure_clear(failure);
    return path;
}
