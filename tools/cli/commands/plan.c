#include "cli/commands/commands.h"
#include "cli/commands/layout.h"
#include "cli/companions.h"
#include "cli/terminal.h"
#include "common/json.h"

static void print_devices(const json_t *devices)
{
    static const char *const sizes[] = {"weights", "state", "scratch", "total", "available"};
    printf("%-12s %6s", "device", "layers");
    for (size_t column = 0; column < COUNT_OF(sizes); column++)
        printf(" %10s", sizes[column]);
    putchar('\n');
    for (size_t i = 0; i < json_array_size(devices); i++) {
        const json_t *device = json_array_get(devices, i);
        const struct text name = text_of(string_field(device, "name"));
        print_escaped(stdout, name, true);
        printf("%*s %6lld", name.length < 12 ? 12 - (int)name.length : 0, "", integer_field(device, "layers"));
        for (size_t column = 0; column < COUNT_OF(sizes); column++)
            printf(" %10s", describe_size(size_field(device, sizes[column])).text);
        putchar('\n');
    }
}

static void print_companion(const json_t *devices, const char *title, const char *key)
{
    long long bytes = 0;
    for (size_t i = 0; i < json_array_size(devices); i++) {
        const json_t *part = json_object_get(json_array_get(devices, i), key);
        bytes += integer_field(part, "weights") + integer_field(part, "state");
    }
    if (bytes > 0)
        printf("%s: %s of the weights and state\n", title, describe_size((uint64_t)bytes).text);
}

static void print_each(const char *title, const json_t *texts)
{
    for (size_t i = 0; i < json_array_size(texts); i++) {

        fputs(title, stdout);
        print_escaped(stdout, text_in(json_array_get(texts, i)), true);
        putchar('\n');
    }
}

static void print_plan(struct job *job, const json_t *plan)
{
    (void)job;
    print_devices(json_object_get(plan, "devices"));
    const long long sequences = integer_field(plan, "sequences");
    printf("\nContext: %lld sequence%s of %lld tokens, %s cache, %lld tokens a step\n", sequences,
           sequences == 1 ? "" : "s", integer_field(plan, "context"), string_field(plan, "kv_type"),
           integer_field(plan, "step_tokens"));
    if (integer_field(plan, "host_expert_layers") > 0)
        printf("Experts: on the host for %lld of %lld layers\n", integer_field(plan, "host_expert_layers"),
               integer_field(plan, "layers"));
    print_companion(json_object_get(plan, "devices"), "Draft", "draft");
    print_companion(json_object_get(plan, "devices"), "Projector", "projector");
    print_each("Fitted: ", json_object_get(plan, "fitted"));
    print_each("In portable C on the host: ", json_object_get(plan, "host_kernels"));
}

bool command_plan(struct job *job)
{
    const tenon_context_options context = job_context_options(job);
    tenon_text *text = NULL;
    return open_with_companions(job, false) &&
           job_check(job, tenon_model_plan(job->model, &context, &text, &job->error)) && present(job, text, print_plan);
}
