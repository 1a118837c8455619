/* convert and quantize: writing a GGUF file. */
#include <string.h>

#include "cli/commands/commands.h"
#include "cli/options/placement.h"
#include "cli/terminal.h"
#include "common/json.h"

typedef tenon_status writing(tenon_runtime *, const char *, const char *, const char *, const tenon_convert_options *,
                             tenon_text **, tenon_error **);

static int32_t show_writing(void *progress, uint64_t done, uint64_t total)
{
    progress_show(progress, "writing", PROGRESS_BYTES, done, total);
    return 0;
}

static bool read_overrides(struct job *job, tenon_convert_options *options)
{
    const struct texts texts = job->options.tensor_types;
    tenon_type_override *overrides = pool_allocate(&job->pool, texts.count + 1, sizeof *overrides);
    for (size_t i = 0; i < texts.count; i++) {
        const char *text = texts.list[i];
        const char *equals = strrchr(text, '=');
        if (!equals || equals == text)
            return fail_usage(&job->failure,
                              "--tensor-type takes a pattern and a type, such as attn_v=q8_0, not \"%s\"", text);
        overrides[i] = (tenon_type_override){pool_format(&job->pool, "%.*s", (int)(equals - text), text), equals + 1};
    }
    options->overrides = overrides;
    options->override_count = (uint32_t)texts.count;
    return true;
}

static bool read_options(struct job *job, tenon_convert_options *options)
{
    const struct options *given = &job->options;
    *options = (tenon_convert_options){
        .size = sizeof *options,
        .flags = (given->pure ? TENON_CONVERT_PURE : 0U) | (given->dry_run ? TENON_CONVERT_DRY_RUN : 0U) |
                 (given->allow_zeros ? TENON_CONVERT_ALLOW_ZEROS : 0U),
        .threads = given->threads.value > 0 ? (uint32_t)given->threads.value : 0,
        .output_type = given->output_type,
        .embedding_type = given->embedding_type,
        .importance = given->importance,
        .progress = show_writing,
        .progress_user = &job->progress,
    };
    if (!given->output && !given->dry_run)
        return fail_usage(&job->failure, "the file to write is missing: -o OUT");
    return read_overrides(job, options) &&
           read_adapters(given, &options->adapters, &options->adapter_count, &job->pool, &job->failure);
}

static void print_tensors(const json_t *tensors)
{
    for (size_t i = 0; i < json_array_size(tensors); i++) {
        const json_t *tensor = json_array_get(tensors, i);
        printf("%-8s -> %-8s %10s  ", string_field(tensor, "from"), string_field(tensor, "type"),
               describe_size(size_field(tensor, "bytes")).text);
        print_escaped(stdout, text_of(string_field(tensor, "name")), false);
        putchar('\n');
    }
}

static void print_report(const struct options *options, const json_t *report)
{
    const json_t *left_out = json_object_get(report, "left_out");
    if (json_array_size(left_out) > 0)
        print_notice("left out %zu tensors that are no part of the language model, such as %s",
                     json_array_size(left_out), json_string_value(json_array_get(left_out, 0)));
    if (options->json) {
        print_json(report);
        return;
    }
    if (options->dry_run)
        print_tensors(json_object_get(report, "tensors"));
    const uint64_t bytes = size_field(report, "bytes");
    printf("%s: %s, %.2f bits a weight\n", options->dry_run ? "would write" : options->output,
           describe_size(bytes).text, 8 * (double)bytes / (double)size_field(report, "parameters"));
}

static bool write_model(struct job *job, writing *write)
{
    tenon_convert_options options;
    if (!read_options(job, &options))
        return false;
    const char *output = job->options.output ? job->options.output : "";
    const char *path = job_model_path(job, HUB_PREFER_CACHE);
    tenon_text *text = NULL;
    if (!path || !job_open_runtime(job) ||
        !job_check(job, write(job->runtime, path, output, job->options.type, &options, &text, &job->error)))
        return false;
    const json_t *report = job_parse_report(job, text);
    if (report)
        print_report(&job->options, report);
    return report != NULL;
}

bool command_convert(struct job *job)
{
    if (job->options.type && strcmp(job->options.type, "auto") == 0)
        job->options.type = NULL;
    return write_model(job, tenon_convert);
}

bool command_quantize(struct job *job)
{
    if (!job->options.type)
        return fail_usage(&job->failure, "give the model, the file to write and a type: tenon quantize IN OUT Q4_K_M");
    return write_model(job, tenon_quantize);
}
