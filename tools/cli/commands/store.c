/* pull, list, cp and rm. */
#include "store/store.h"

#include <string.h>
#include <sys/param.h>

#include "cli/commands/commands.h"
#include "cli/terminal.h"
#include "common/json.h"

bool command_pull(struct job *job)
{
    const struct options *options = &job->options;
    const struct hub_observer observer = job_hub_observer(job);
    const char *path = hub_is_name(options->model)
                           ? job_model_path(job, HUB_REFRESH)
                           : store_pull(options->model, options->insecure, &observer, &job->pool, &job->failure);
    if (path)
        print_result(text_of(pool_format(&job->pool, "%s\n", path)));
    return path != NULL;
}

static struct catalog scan(struct job *job)
{
    struct catalog catalog = {.pool = &job->pool};
    catalog_scan(&catalog, job->options.model_folders.list, job->options.model_folders.count);
    return catalog;
}

bool command_list(struct job *job)
{
    static const char *const origins[] = {
        [ORIGIN_OWN] = "tenon", [ORIGIN_OLLAMA] = "ollama", [ORIGIN_HUB] = "huggingface", [ORIGIN_FOLDER] = "folder"};
    const struct catalog catalog = scan(job);
    json_t *report = pool_json(&job->pool, pack("[]"));
    int width = 0;
    for (const struct entry *entry = catalog.first; entry; entry = entry->next) {
        width = MAX(width, (int)strlen(entry->name));
        add_item(report, pack("{s:s, s:s, s:I, s:o}", "name", entry->name, "store", origins[entry->origin], "bytes",
                              (json_int_t)entry->size, "path", string_of(text_of(entry->path))));
    }
    if (job->options.json)
        print_json(report);
    else if (!catalog.first)
        print_notice("there are no models yet; `tenon pull` downloads one");
    for (const struct entry *entry = catalog.first; entry && !job->options.json; entry = entry->next) {
        const char *line = pool_format(&job->pool, "%-*s  %9s  %s", width, entry->name, describe_size(entry->size).text,
                                       origins[entry->origin]);
        print_escaped(stdout, text_of(line), true);
        putchar('\n');
    }
    return true;
}

bool command_cp(struct job *job)
{
    const struct texts names = job->options.inputs;
    if (names.count != 2)
        return fail_usage(&job->failure, "give a model's name and a new one");
    struct catalog catalog = scan(job);
    const struct entry *source = catalog_resolve(&catalog, names.list[0]);
    if (!source)
        return fail(&job->failure, "`tenon list` shows the names.", "there is no model %s", names.list[0]);
    return store_copy(source, names.list[1], &job->pool, &job->failure);
}

bool command_rm(struct job *job)
{
    const struct texts names = job->options.inputs;
    if (names.count == 0)
        return fail_usage(&job->failure, "NAME is missing");
    for (size_t i = 0; i < names.count; i++) {
        struct catalog catalog = scan(job);
        if (!store_remove(&catalog, names.list[i], &job->failure))
            return false;
    }
    return true;
}
