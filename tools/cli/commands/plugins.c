/* plugins and devices: what is installed, and what it finds. */
#include "cli/commands/commands.h"
#include "cli/commands/layout.h"
#include "common/json.h"

static void print_plugins(struct job *job, const json_t *report)
{
    struct pool *pool = &job->pool;
    const json_t *folders = json_object_get(report, "folders");
    puts("Folders, in the order of search");
    for (size_t i = 0; i < json_array_size(folders); i++) {
        const json_t *folder = json_array_get(folders, i);
        print_line(pool, "  %s (%s%s)", string_field(folder, "path"), string_field(folder, "origin"),
                   json_is_false(json_object_get(folder, "found")) ? "; not there" : "");
    }

    const json_t *plugins = json_object_get(report, "plugins");
    puts(json_array_size(plugins) > 0 ? "\nPlugins" : "\nNo plugins were found.");
    for (size_t i = 0; i < json_array_size(plugins); i++) {
        const json_t *plugin = json_array_get(plugins, i);
        print_line(pool, "  %s", string_field(plugin, "path"));
        if (*string_field(plugin, "name"))
            print_line(pool, "    %s %s %s, for %s", string_field(plugin, "kind"), string_field(plugin, "name"),
                       string_field(plugin, "version"), join(pool, json_object_get(plugin, "serves")));
        if (*string_field(plugin, "toolkit"))
            print_line(pool, "    toolkit %s, driver %s or later, code for %s", string_field(plugin, "toolkit"),
                       string_field(plugin, "least_driver"), string_field(plugin, "targets"));
        if (!json_is_true(json_object_get(plugin, "usable")))
            print_line(pool, "    not used: %s", string_field(plugin, "reason"));
    }
}

static void print_devices(struct job *job, const json_t *devices)
{
    struct pool *pool = &job->pool;
    const int width = column_width(devices, "name");
    if (json_array_size(devices) == 0)
        puts("No devices were found. `tenon plugins` shows where backends are looked for.");
    for (size_t i = 0; i < json_array_size(devices); i++) {
        const json_t *device = json_array_get(devices, i);
        print_line(pool, "%-*s  %s", width, string_field(device, "name"), string_field(device, "description"));
        print_line(pool, "%*s  %s free of %s; plugin: %s", width, "",
                   describe_size(size_field(device, "memory_free")).text,
                   describe_size(size_field(device, "memory_total")).text, string_field(device, "plugin"));
        const json_t *rejected = json_object_get(device, "rejected");
        for (size_t j = 0; j < json_array_size(rejected); j++) {
            const json_t *rejection = json_array_get(rejected, j);
            const char *name = string_field(rejection, "device");
            print_line(pool, "%*s  rejected %s%s%s: %s", width, "", string_field(rejection, "plugin"),
                       *name ? " for " : "", name, string_field(rejection, "reason"));
        }
    }
}

bool command_plugins(struct job *job)
{
    tenon_text *text = NULL;
    return job_open_runtime(job) && job_check(job, tenon_runtime_plugins(job->runtime, &text, &job->error)) &&
           present(job, text, print_plugins);
}

bool command_devices(struct job *job)
{
    tenon_text *text = NULL;
    return job_open_runtime(job) && job_check(job, tenon_runtime_devices(job->runtime, &text, &job->error)) &&
           present(job, text, print_devices);
}
