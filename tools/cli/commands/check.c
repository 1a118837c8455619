/* check: every fault of a model's files. */
#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/terminal.h"
#include "common/json.h"

static int32_t show_checking(void *progress, uint64_t done, uint64_t total)
{
    progress_show(progress, "checking", PROGRESS_BYTES, done, total);
    return 0;
}

static void print_findings(const char *label, const json_t *findings)
{
    for (size_t i = 0; i < json_array_size(findings); i++) {
        printf("%s: ", label);
        print_escaped(stdout, text_of(string_field(json_array_get(findings, i), "cause")), false);
        putchar('\n');
    }
}

static const char *count_of(struct pool *pool, const json_t *list, const char *noun)
{
    const size_t count = json_array_size(list);
    return count == 0 ? pool_format(pool, "no %ss", noun)
                      : pool_format(pool, "%zu %s%s", count, noun, count > 1 ? "s" : "");
}

static void print_report(struct pool *pool, const json_t *report)
{
    const json_t *faults = json_object_get(report, "faults");
    const json_t *warnings = json_object_get(report, "warnings");
    print_findings("fault", faults);
    print_findings("warning", warnings);
    printf("%s and %s; %s of weights read\n", count_of(pool, faults, "fault"), count_of(pool, warnings, "warning"),
           describe_size(size_field(report, "bytes")).text);
}

/* Where the report goes to a file or a program, the error says enough by itself. */
static bool fail_with_faults(struct job *job, const char *path, const json_t *faults)
{
    const json_t *first = json_array_get(faults, 0);
    const char *summary = pool_format(&job->pool, "%s has %s", path, count_of(&job->pool, faults, "fault"));
    if (isatty(STDOUT_FILENO))
        return fail(&job->failure, string_field(first, "remedy"), "%s", summary);
    return fail(&job->failure, string_field(first, "remedy"), "%s%s: %s", summary,
                json_array_size(faults) > 1 ? "; the first" : "", string_field(first, "cause"));
}

bool command_check(struct job *job)
{
    const tenon_check_options options = {.size = sizeof options,
                                         .allow_zeros = job->options.allow_zeros,
                                         .progress = show_checking,
                                         .progress_user = &job->progress};
    tenon_text *text = NULL;
    const char *path = job_model_path(job, HUB_PREFER_CACHE);
    if (!path || !job_open_runtime(job) ||
        !job_check(job, tenon_check(job->runtime, path, &options, &text, &job->error)))
        return false;
    const json_t *report = job_parse_report(job, text);
    if (!report)
        return false;
    if (job->options.json)
        print_json(report);
    else
        print_report(&job->pool, report);
    const json_t *faults = json_object_get(report, "faults");
    return flush_results(&job->failure) && (json_array_size(faults) == 0 || fail_with_faults(job, path, faults));
}
