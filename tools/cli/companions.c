#include "cli/companions.h"

#include <string.h>

#include "cli/options/placement.h"
#include "cli/terminal.h"

static bool is_word(const char *text, const char *word)
{
    return text && strcmp(text, word) == 0;
}

static bool read_draft(struct job *job, tenon_model_options *options)
{
    const char *name = job->options.draft;
    options->draft_tokens = (uint32_t)job->options.draft_tokens.value;
    if (is_word(name, "lookup"))
        options->draft_kind = TENON_DRAFT_LOOKUP;
    else if (is_word(name, "own") || is_word(name, "mtp"))
        options->draft_kind = TENON_DRAFT_OWN;
    else if (name && !is_word(name, "none"))
        return (options->draft = job_resolve(job, name, HUB_PREFER_CACHE, &(struct hub_offers){0})) != NULL;
    return true;
}

static bool read_projector(struct job *job, tenon_model_options *options)
{
    const struct options *given = &job->options;
    if (given->no_projector && (given->projector || given->images.count > 0))
        return fail_usage(&job->failure, "--no-mmproj leaves no use for %s", given->projector ? "--mmproj" : "--image");
    options->image_tokens = (uint32_t)given->image_tokens.value;
    options->own_projector = given->images.count > 0 || is_word(given->projector, "own");
    options->projector = options->own_projector && !given->projector ? job->offers.projector : NULL;
    if (given->projector && !is_word(given->projector, "own"))
        options->projector = given->projector;
    return true;
}

/* What nobody asked for must not keep the model from running. */
static bool open_with_offers(struct job *job, const char *path, const tenon_model_options *asked, bool may_show_images)
{
    tenon_model_options options = *asked;
    if (!job->options.draft)
        options.draft = job->offers.draft;
    if (!job->options.no_projector && !options.projector && (may_show_images || job->offers.projector)) {
        options.own_projector = 1;
        options.projector = job->offers.projector;
    }
    if (job_check(job, tenon_model_open(job->runtime, path, &options, &job->model, &job->error)))
        return true;
    if (options.draft == asked->draft && options.projector == asked->projector &&
        options.own_projector == asked->own_projector)
        return false;
    const char *cause = pool_format(&job->pool, "%s", job->failure.cause);
    if (!job_check(job, tenon_model_open(job->runtime, path, asked, &job->model, &job->error)))
        return false;
    print_notice("going on without the draft and projector that came with the model: %s", cause);
    failure_clear(&job->failure);
    return true;
}

bool open_with_companions(struct job *job, bool may_show_images)
{
    tenon_model_options options;
    if (!read_placement(&job->options, &options, &job->pool, &job->failure))
        return false;
    const char *path = job_model_path(job, HUB_PREFER_CACHE);
    if (!path || !read_projector(job, &options) || !read_draft(job, &options) || !job_open_runtime(job) ||
        !open_with_offers(job, path, &options, may_show_images))
        return false;
    if (job->options.projector && tenon_model_image_tokens(job->model) == 0)
        return fail(&job->failure, "Give the path of the mmproj file that was published with it.",
                    "%s holds no projector", path);
    return true;
}
