#include "cli/job.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/commands/run/pictures.h"
#include "cli/options/placement.h"
#include "cli/terminal.h"

/* Room for BOS, EOS and a leading space, in a text that has a token for each byte. */
#define SPARE_TOKENS 16

bool job_check(struct job *job, tenon_status status)
{
    if (status != TENON_OK)
        fail(&job->failure, tenon_error_remedy(job->error), "%s", tenon_error_cause(job->error));
    tenon_error_free(job->error);
    job->error = NULL;
    job->status = status;
    return status == TENON_OK;
}

static void show_hub_notice(void *user, const char *text)
{
    (void)user;
    print_notice("%s", text);
}

static void show_hub_progress(void *progress, const char *label, uint64_t done, uint64_t total)
{
    progress_show(progress, label, PROGRESS_BYTES, done, total);
}

struct hub_observer job_hub_observer(struct job *job)
{
    return (struct hub_observer){show_hub_notice, show_hub_progress, &job->progress};
}

const struct entry *job_find_listed(struct job *job, const char *name)
{
    if (access(name, F_OK) == 0)
        return NULL;
    if (!job->catalog.pool) {
        job->catalog.pool = &job->pool;
        catalog_scan(&job->catalog, job->options.model_folders.list, job->options.model_folders.count);
    }
    const struct entry *entry = catalog_resolve(&job->catalog, name);
    return entry && entry->origin != ORIGIN_HUB ? entry : NULL; /* the hub may have more to say about its own */
}

/* OWNER/REPO[:QUANT], as other programs take it, rather than a path into a folder that exists. */
static bool lacks_only_host(struct job *job, const char *name)
{
    const char *slash = strchr(name, '/');
    if (!slash || slash == name || strchr(slash + 1, '/') || has_suffix(name, ".gguf"))
        return false;
    return access(pool_format(&job->pool, "%.*s", (int)(slash - name), name), F_OK) != 0;
}

const char *job_resolve(struct job *job, const char *name, enum hub_mode mode, struct hub_offers *offers)
{
    const struct entry *listed = mode == HUB_PREFER_CACHE ? job_find_listed(job, name) : NULL;
    if (listed) {
        *offers = (struct hub_offers){listed->projector, listed->draft};
        return listed->path;
    }
    if (mode == HUB_PREFER_CACHE && !hub_is_name(name) && lacks_only_host(job, name)) {
        fail(&job->failure, pool_format(&job->pool, "For a model on the hub, write hf.co/%s.", name),
             "there is no file or folder %s", name);
        return NULL;
    }
    if (mode == HUB_PREFER_CACHE && (!hub_is_name(name) || access(name, F_OK) == 0))
        return name;
    const struct hub_observer observer = job_hub_observer(job);
    return hub_resolve(name, mode, &observer, offers, &job->pool, &job->failure);
}

const char *job_model_path(struct job *job, enum hub_mode mode)
{
    return job_resolve(job, job->options.model, mode, &job->offers);
}

/* Each turn of a chat may bring the same one, and a server's come from many threads. */
static void show_library_notice(void *user, const char *text, uint64_t length)
{
    struct job *job = user;
    flockfile(stderr);
    if (!job->last_notice || strlen(job->last_notice) != length || memcmp(job->last_notice, text, length) != 0) {
        free(job->last_notice);
        job->last_notice = must_have(strndup(text, length));
        print_notice("%s", job->last_notice);
    }
    funlockfile(stderr);
}

bool job_open_runtime(struct job *job)
{
    const tenon_runtime_options options = {.size = sizeof options, .notice = show_library_notice, .notice_user = job};
    return job_check(job, tenon_runtime_create(&options, &job->runtime, &job->error));
}

bool job_open_vocab(struct job *job)
{
    const char *path = job_model_path(job, HUB_PREFER_CACHE);
    return path && job_open_runtime(job) &&
           job_check(job, tenon_vocab_open(job->runtime, path, &job->vocab, &job->error));
}

bool job_open_model(struct job *job)
{
    tenon_model_options options;
    if (!read_placement(&job->options, &options, &job->pool, &job->failure))
        return false;
    const char *path = job_model_path(job, HUB_PREFER_CACHE);
    return path && job_open_runtime(job) &&
           job_check(job, tenon_model_open(job->runtime, path, &options, &job->model, &job->error));
}

json_t *job_parse_report(struct job *job, tenon_text *text)
{
    json_error_t error;
    json_t *report = json_loadb(tenon_text_data(text), tenon_text_length(text), JSON_ALLOW_NUL, &error);
    tenon_text_free(text);
    if (!report)
        fail(&job->failure, "Use a command and a library of the same release.", "cannot read the library's report: %s",
             error.text);
    return pool_json(&job->pool, report);
}

static int32_t show_loading(void *progress, uint64_t done, uint64_t total)
{
    progress_show(progress, "loading", PROGRESS_BYTES, done, total);
    return 0;
}

tenon_context_options job_context_options(struct job *job)
{
    return (tenon_context_options){
        .size = sizeof(tenon_context_options),
        .length = (uint32_t)job->options.context.value,
        .sequences = (uint32_t)job->options.parallel.value,
        .step_tokens = (uint32_t)job->options.batch.value,
        .kv_type = job->options.kv_type,
        .progress = show_loading,
        .progress_user = &job->progress,
    };
}

bool job_open_context(struct job *job, const tenon_context_options *options)
{
    const bool created = job_check(job, tenon_context_create(job->model, options, &job->context, &job->error));
    progress_end(&job->progress);
    return created;
}

bool job_tokenize(struct job *job, const tenon_vocab *vocab, struct text text, uint32_t flags, struct tokens *tokens)
{
    uint64_t count = text.length + SPARE_TOKENS;
    tenon_status status = TENON_ERR_TOO_SMALL;
    for (int attempt = 0; attempt < 2 && status == TENON_ERR_TOO_SMALL; attempt++) {
        tokens->ids = pool_allocate(&job->pool, count, sizeof *tokens->ids);
        status = tenon_tokenize(vocab, text.data, text.length, flags, tokens->ids, count, &count, &job->error);
        job_check(job, status);
    }
    tokens->count = count;
    return status == TENON_OK;
}

bool job_evaluate(struct job *job, const int32_t *ids, size_t count, size_t rows, float *logits)
{
    const tenon_run run = {.size = sizeof run,
                           .tokens = ids,
                           .token_count = (uint32_t)count,
                           .logit_rows = (uint32_t)rows,
                           .logits = logits};
    return job_check(job, tenon_evaluate(job->context, &run, 1, sizeof run, &job->error));
}

void job_free(struct job *job)
{
    keep_pictures(job, 0);
    free(job->images);
    tenon_context_free(job->context);
    tenon_model_free(job->model);
    tenon_vocab_free(job->vocab);
    tenon_runtime_free(job->runtime);
    free(job->last_notice); /* freeing those may bring one more */
    failure_clear(&job->failure);
    pool_free(&job->pool);
}
