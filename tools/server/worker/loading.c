/* Loading a worker's model, beside the others that the server holds. */
#include <string.h>
#include <sys/param.h>

#include "cli/commands/commands.h"
#include "cli/companions.h"
#include "cli/options/placement.h"
#include "server/worker/worker.h"

#define USUAL_SEQUENCES 4
#define MOST_DEVICES 64

/* An embedder may come on top of a model that is loaded for chat, so it is kept small. */
#define EMBEDDER_SEQUENCES 2
#define LONGEST_EMBEDDED 8192

static bool send_failure(const struct job *job, const struct channel *control)
{
    const tenon_status code = job->status == TENON_OK ? TENON_ERR_INVALID : job->status;
    return send_error(control, code, job->failure.cause, job->failure.remedy);
}

/* Files that were named on the command line belong to its MODELs, and to no other. */
static void adopt_task(struct job *job, const json_t *task)
{
    struct options *options = &job->options;
    options->model = string_field(task, "path");
    job->offers.projector = json_string_value(json_object_get(task, "projector"));
    job->offers.draft = json_string_value(json_object_get(task, "draft"));
    if (!field_is_true(task, "was_given")) {
        const bool suits_any = options->draft && (!strcmp(options->draft, "lookup") || !strcmp(options->draft, "none"));
        options->draft = suits_any ? options->draft : NULL;
        options->draft_tokens = suits_any ? options->draft_tokens : (struct integer){0};
        options->projector = NULL;
        options->adapters = options->scaled_adapters = (struct texts){0};
    }
    if (json_object_get(task, "adapter"))
        texts_add(&options->adapters, string_field(task, "adapter"), &job->pool);
}

static bool has_budget(const tenon_model_options *placement, const char *device)
{
    for (uint32_t i = 0; i < placement->budget_count; i++) {
        if (strcmp(placement->budgets[i].device, device) == 0)
            return true;
    }
    return false;
}

/* A budget is for all the models together. Free memory already lacks the others, but for what the host has only
 * promised: their caches, which fill as they are used. */
static bool leave_room_for(struct job *job, const json_t *others)
{
    tenon_model_options placement;
    tenon_budget amounts[MOST_DEVICES];
    uint32_t count = 0;
    if (!read_placement(&job->options, &placement, &job->pool, &job->failure))
        return false;
    for (size_t m = 0; m < json_array_size(others); m++) {
        const json_t *devices = json_object_get(json_array_get(others, m), "devices");
        for (size_t d = 0; d < json_array_size(devices) && count < MOST_DEVICES; d++) {
            const json_t *device = json_array_get(devices, d);
            const char *name = string_field(device, "name");
            uint32_t at = 0;
            while (at < count && strcmp(amounts[at].device, name) != 0)
                at++;
            if (at == count)
                amounts[count++] = (tenon_budget){name, 0};
            if (has_budget(&placement, name))
                amounts[at].bytes += (uint64_t)integer_field(device, "total");
            else if (strcmp(name, "cpu") == 0)
                amounts[at].bytes += (uint64_t)integer_field(device, "state");
        }
    }
    return job_check(job, tenon_model_set_aside(job->model, amounts, count, &job->error));
}

tenon_context_options reply_context_options(struct job *job)
{
    tenon_context_options options = job_context_options(job);
    options.sequences = options.sequences > 0 ? options.sequences : USUAL_SEQUENCES;
    options.progress = NULL;
    return options;
}

static tenon_context_options embedder_options(struct job *job)
{
    tenon_context_options options = reply_context_options(job);
    options.output = "hidden";
    options.sequences = MIN(options.sequences, EMBEDDER_SEQUENCES);
    options.length = MIN(options.length, LONGEST_EMBEDDED);
    options.checkpoints = TENON_ZERO;
    return options;
}

tenon_status make_embedder(struct worker *worker, tenon_error **error)
{
    const tenon_context_options options = embedder_options(worker->job);
    pthread_mutex_lock(&worker->embedder_lock);
    const tenon_status status =
        worker->embedder ? TENON_OK : tenon_context_create(worker->job->model, &options, &worker->embedder, error);
    pthread_mutex_unlock(&worker->embedder_lock);
    return status;
}

static bool fits_whole(struct job *job, const tenon_context_options *options)
{
    tenon_text *text = NULL;
    if (!job_check(job, tenon_model_plan(job->model, options, &text, &job->error)))
        return false;
    const json_t *concessions = json_object_get(pool_json(&job->pool, parsed_report(text)), "fitted");
    if (json_array_size(concessions) == 0)
        return true;
    job->status = TENON_ERR_NO_MEMORY;
    return fail(&job->failure, "Unload another model.", "%s", text_in(json_array_get(concessions, 0)).data);
}

/* Nobody asked for the usual number of sequences, so one will do where that doesn't fit. */
static bool open_context(struct job *job, bool must_fit_whole)
{
    tenon_context_options options = reply_context_options(job);
    if (must_fit_whole && !fits_whole(job, &options))
        return false;
    if (job_open_context(job, &options))
        return true;
    if (job->status != TENON_ERR_NO_MEMORY || job->options.parallel.given)
        return false;
    job->options.parallel.value = options.sequences = 1;
    return job_open_context(job, &options);
}

static json_t *describe(struct worker *worker, const json_t *inspected)
{
    struct job *job = worker->job;
    tenon_text *plan = NULL;
    if (!job_check(job, tenon_context_plan(job->context ? job->context : worker->embedder, &plan, &job->error)))
        return NULL;
    return pack("{s:s, s:o, s:I, s:b, s:O?, s:O?}", "kind", "ready", "plan", parsed_report(plan), "trained_length",
                (json_int_t)tenon_model_trained_length(job->model), "takes_images",
                tenon_model_image_tokens(job->model) > 0, "template", json_object_get(inspected, "template"),
                "capabilities", json_object_get(inspected, "capabilities"));
}

bool worker_load(struct worker *worker, const json_t *task, const struct channel *control)
{
    struct job *job = worker->job;
    tenon_text *text = NULL;
    adopt_task(job, task);
    if (!read_pooling(job, &worker->pooling) || !open_with_companions(job, true) ||
        !job_check(job, tenon_model_vocab(job->model, &worker->vocab, &job->error)) ||
        !leave_room_for(job, json_object_get(task, "others")) ||
        !job_check(job, tenon_inspect(job->runtime, job->options.model, &text, &job->error)))
        return send_failure(job, control);

    const json_t *inspected = pool_json(&job->pool, parsed_report(text));
    const bool embeds = array_has(json_object_get(inspected, "capabilities"), "embedding");
    if (!embeds && worker->pooling == 0)
        worker->pooling = TENON_POOLING_LAST;
    const bool is_open = tenon_model_logit_count(job->model) > 0
                             ? open_context(job, field_is_true(task, "must_fit_whole"))
                             : job_check(job, make_embedder(worker, &job->error));
    json_t *report = is_open ? describe(worker, inspected) : NULL;
    return report ? channel_send(control, report) : send_failure(job, control);
}
