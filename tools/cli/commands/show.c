/* show: what a model's headers say. */
#include <string.h>

#include "cli/commands/commands.h"
#include "cli/commands/layout.h"
#include "cli/terminal.h"
#include "common/json.h"

#define LONGEST_VALUE 60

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
                            json_pack("{s:f, s:f}", "tensors", (double)size_field(sum, "tensors") + 1, "bytes",
                                      (double)size_field(sum, "bytes") + (double)size_field(tensor, "bytes")));
    }
    puts("\nTensors by type");
    const char *type;
    json_t *sum;
    json_object_foreach (types, type, sum)
        print_line(pool, "  %-8s %6zu %10s", type, (size_t)size_field(sum, "tensors"),
                   describe_size(size_field(sum, "bytes")).text);
}

static void print_tensors(struct pool *pool, const json_t *tensors)
{
    const int width = column_width(tensors, "name");
    puts("\nTensors");
    for (size_t i = 0; i < json_array_size(tensors); i++) {
        const json_t *tensor = json_array_get(tensors, i);
        print_line(pool, "  %-*s  %-8s %10s  %s", width, string_field(tensor, "name"), string_field(tensor, "type"),
                   describe_size(size_field(tensor, "bytes")).text, abridge(pool, json_object_get(tensor, "shape")));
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
    if (size_field(model, "context") > 0)
        print_line(pool, "Context       %zu tokens", (size_t)size_field(model, "context"));
    print_line(pool, "Parameters    %s", describe_parameters(pool, size_field(model, "parameters")));
    print_line(pool, "Size          %s", describe_size(size_field(model, "bytes")).text);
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

bool command_show(struct job *job)
{
    tenon_text *text = NULL;
    const char *path = job_model_path(job, HUB_PREFER_CACHE);
    return path && job_open_runtime(job) && job_check(job, tenon_inspect(job->runtime, path, &text, &job->error)) &&
           present(job, text, job->options.template_only ? print_template : print_model);
}
