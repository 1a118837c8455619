/* What a worker does without a model. The server kills it when its client leaves, and a later pull resumes. */
#include "common/checksum.h"
#include "common/clock.h"
#include "server/worker/worker.h"
#include "store/store.h"

#define REPORT_SECONDS 0.1

struct reporter {
    const struct channel *control;
    double reported;
};

static void report_notice(void *user, const char *text)
{
    const struct reporter *reporter = user;
    channel_send(reporter->control, pack("{s:o}", "status", string_of(text_of(text))));
}

static void report_progress(void *user, const char *label, uint64_t done, uint64_t total)
{
    struct reporter *reporter = user;
    if (after_prefix(label, "checking ") || (done < total && clock_seconds() < reporter->reported + REPORT_SECONDS))
        return;
    reporter->reported = clock_seconds();
    struct pool pool = {0};
    const char *digest =
        after_prefix(label, "sha256:") ? label : pool_format(&pool, "sha256:%s", sha256_of(text_of(label), &pool));
    channel_send(reporter->control,
                 pack("{s:o, s:s, s:I, s:I}", "status", string_of(text_of(pool_format(&pool, "pulling %s", label))),
                      "digest", digest, "total", (json_int_t)total, "completed", (json_int_t)done));
    pool_free(&pool);
}

void run_pull(struct job *job, const json_t *task, const struct channel *control)
{
    struct reporter reporter = {.control = control};
    const struct hub_observer observer = {report_notice, report_progress, &reporter};
    const char *name = string_field(task, "name");
    report_notice(&reporter, "pulling manifest");
    const char *path = hub_is_name(name)
                           ? hub_resolve(name, HUB_REFRESH, &observer, &job->offers, &job->pool, &job->failure)
                           : store_pull(name, field_is_true(task, "insecure"), &observer, &job->pool, &job->failure);
    if (path)
        report_notice(&reporter, "success");
    else
        send_error(control, TENON_ERR_IO, job->failure.cause, job->failure.remedy);
}

void run_survey(struct job *job, const struct channel *control)
{
    tenon_text *devices = NULL;
    tenon_text *plugins = NULL;
    if (job_open_runtime(job) && job_check(job, tenon_runtime_devices(job->runtime, &devices, &job->error)) &&
        job_check(job, tenon_runtime_plugins(job->runtime, &plugins, &job->error))) {
        json_t *survey = parsed_report(plugins);
        set_field(survey, "devices", parsed_report(devices));
        channel_send(control, survey);
    } else {
        send_error(control, job->status, job->failure.cause, job->failure.remedy);
    }
}
