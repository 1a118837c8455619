/* show, plugins and devices: the library's JSON reports, as they are or laid out for reading. */
#include <string.h>
#include <sys/param.h>

#include "cli/commands.h"
#include "cli/terminal.h"

#define LONGEST_VALUE 60
#define WIDEST_NAME 48

/* One line, whatever the file's strings hold. */
static void PRINTF_LIKE(2, 3) print_line(struct pool *pool, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_escaped(stdout, text_of(pool_keep(pool, format_list(format, arguments))), true);
    va_end(arguments);
    putchar('\n');
}

static uint64_t count_field(const json_t *object, const char *key)
{
    const double value = json_number_value(json_object_get(object, key));
    return value > 0 && value < 0x1p64 ? (uint64_t)value : 0;
}

static int widen(int width, const char *name)
{
    return MAX(width, (int)MIN(strlen(name), WIDEST_NAME));
}

static int column_width(const json_t *objects, const char *key)
{
    int width = 0;
    for (size_t i = 0; i < json_array_size(objects); i++)
        width = widen(width, string_field(json_array_get(objects, i), key));
    return width;
}

/* JSON, cut short between characters. */
static const char *abridge(struct pool *pool, const json_t *value)
{
    if (json_object_get(value, "count") && json_object_get(value, "first"))
        return pool_format(pool, "[%.0f values]", json_number_value(json_object_get(value, "count")));
    const char *text = pool_keep(pool, must_have(json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(7))));
    if (strlen(text) <= LONGEST_VALUE)
        return text;
    int length = LONGEST_VALUE;
    while ((text[length] & 0xC0) == 0x80)
        length--;
    return pool_format(pool, "%.*s...", length, text);
}

static void print_metadata(struct pool *pool, json_t *metadata)
{
    int width = 0;
    const char *key;
    json_t *value;
    json_object_foreach (metadata, key, value)
        width = widen(width, key);
    puts("\nMetadata");
    json_object_foreach (metadata, key, value)
        print_line(pool, "  %-*s  %s", width, key, abridge(pool, value));
}

static void print_types(struct pool *pool, const json_t *tensors)
{
    json_t *types = pool_json(pool, json_object());
    for (size_t i = 0; i < json_array_size(tensors); i++) {
        const json_t *tensor = json_array_get(tensors, i);
        const char *type = string_field(tensor, "type");
        const json_t *sum = json_object_get(types, type);
        json_object_set_new(types, type,
                            json_pack("{s:f, s:f}", "tensors", (double)count_field(sum, "tensors") + 1, "bytes",
                                      (double)count_field(sum, "bytes") + (double)count_field(tensor, "bytes")));
    }
    puts("\nTensors by type");
    const char *type;
    json_t *sum;
    json_object_foreach (types, type, sum)
        print_line(pool, "  %-8s %6zu %10s", type, (size_t)count_field(sum, "tensors"),
                   describe_size(count_field(sum, "bytes")).text);
}

static void print_tensors(struct pool *pool, const json_t *tensors)
{
    const int width = column_width(tensors, "name");
    puts("\nTensors");
    for (size_t i = 0; i < json_array_size(tensors); i++) {
        const json_t *tensor = json_array_get(tensors, i);
        print_line(pool, "  %-*s  %-8s %10s  %s", width, string_field(tensor, "name"), string_field(tensor, "type"),
                   describe_size(count_field(tensor, "bytes")).text, abridge(pool, json_object_get(tensor, "shape")));
    }
}

static const char *describe_parameters(struct pool *pool, uint64_t count)
{
    if (count >= 1000000000)
        return pool_format(pool, "%.2f billion", (double)count / 1e9);
    if (count >= 1000000)
        return pool_format(pool, "%.1f million", (double)count / 1e6);
    return pool_format(pool, "%zu", (size_t)count);
}

static const char *join(struct pool *pool, const json_t *names)
{
    const char *joined = "";
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        joined = pool_format(pool, "%s%s%s", joined, i ? ", " : "", name ? name : "");
    }
    return joined;
}

static void print_template(struct job *job, const json_t *model)
{
    const json_t *text = json_object_get(model, "template");
    if (json_string_length(text) > 0)
        print_result((struct text){json_string_value(text), json_string_length(text)});
    else
        print_notice("%s has no chat template", job->options.model);
}

static void print_model(struct job *job, const json_t *model)
{
    struct pool *pool = &job->pool;
    const char *plugin = string_field(model, "plugin");
    print_line(pool, "Architecture  %s (%s%s)", string_field(model, "architecture"), *plugin ? "plugin: " : "no plugin",
               plugin);
    print_line(pool, "Format        %s %s", string_field(model, "format"), string_field(model, "kind"));
    print_line(pool, "Capabilities  %s", join(pool, json_object_get(model, "capabilities")));
    if (count_field(model, "context") > 0)
        print_line(pool, "Context       %zu tokens", (size_t)count_field(model, "context"));
    print_line(pool, "Parameters    %s", describe_parameters(pool, count_field(model, "parameters")));
    print_line(pool, "Size          %s", describe_size(count_field(model, "bytes")).text);
    const json_t *files = json_object_get(model, "files");
    for (size_t i = 0; i < json_array_size(files); i++) {
        const char *path = json_string_value(json_array_get(files, i));
        print_line(pool, "%-14s%s", i == 0 ? "Files" : "", path ? path : "");
    }
    print_metadata(pool, json_object_get(model, "metadata"));

    const json_t *tensors = json_object_get(model, "tensors");
    if (json_array_size(tensors) > 0)
        print_types(pool, tensors);
    if (job->options.tensors)
        print_tensors(pool, tensors);
    if (*string_field(model, "template")) {
        puts("\nTemplate");
        print_escaped(stdout, text_of(string_field(model, "template")), false);
        putchar('\n');
    }
}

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
                   describe_size(count_field(device, "memory_free")).text,
                   describe_size(count_field(device, "memory_total")).text, string_field(device, "plugin"));
        const json_t *rejected = json_object_get(device, "rejected");
        for (size_t j = 0; j < json_array_size(rejected); j++) {
            const json_t *rejection = json_array_get(rejected, j);
            const char *name = string_field(rejection, "device");
            print_line(pool, "%*s  rejected %s%s%s: %s", width, "", string_field(rejection, "plugin"),
                       *name ? " for " : "", name, string_field(rejection, "reason"));
        }
    }
}

static bool present(struct job *job, tenon_text *text, void (*print_readable)(struct job *, const json_t *))
{
    const json_t *report = job_parse_report(job, text);
    if (report && job->options.json)
        print_json(report);
    else if (report)
        print_readable(job, report);
    return report != NULL;
}

bool command_show(struct job *job)
{
    tenon_text *text = NULL;
    const char *path = job_model_path(job, HUB_PREFER_CACHE);
    return path && job_open_runtime(job) && job_check(job, tenon_inspect(job->runtime, path, &text, &job->error)) &&
           present(job, text, job->options.template_only ? print_template : print_model);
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
