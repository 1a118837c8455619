#include "host/host.h"

#include <stdlib.h>
#include <string.h>

#include "support/messages.h"
#include "support/paths.h"

void assert_call_ok(tenon_status status, tenon_error **error, const char *call)
{
    cr_assert_eq(status, TENON_OK, "%s failed: %s", call, tenon_error_cause(*error));
}

void assert_call_fails(tenon_status status, tenon_error **error, tenon_status code, const char *words)
{
    const char *cause = tenon_error_cause(*error);
    cr_assert_eq(status, code, "expected status %d (%s), got %d: %s", code, words, status, cause);
    cr_assert_eq(tenon_error_code(*error), code);
    cr_assert_not_null(strstr(cause, words), "expected \"%s\" in: %s", words, cause);
    cr_assert_neq(tenon_error_remedy(*error)[0], '\0');
    tenon_error_free(*error);
}

tenon_runtime *open_runtime(const char *folder)
{
    const char *folders[] = {folder, build_file("lib/tenon")};
    const tenon_runtime_options options = {.size = sizeof options,
                                           .plugin_folders = folder ? folders : folders + 1,
                                           .plugin_folder_count = folder ? 2 : 1,
                                           .notice = hear_notice};
    tenon_runtime *runtime = NULL;
    ASSERT_OK(tenon_runtime_create(&options, &runtime, &error));
    return runtime;
}

tenon_status try_cpu_model(const char *path, tenon_model_options options, tenon_model **model, tenon_error **error)
{
    options.size = sizeof options;
    options.device = "cpu";
    options.threads = options.threads > 0 ? options.threads : 1;
    tenon_runtime *runtime = open_runtime(NULL);
    const tenon_status status = tenon_model_open(runtime, path, &options, model, error);
    tenon_runtime_free(runtime);
    return status;
}

tenon_model *open_model(const char *path)
{
    tenon_model *model = NULL;
    ASSERT_OK(try_cpu_model(path, (tenon_model_options){.threads = 2}, &model, &error));
    return model;
}

tenon_context *open_context(tenon_model *model, tenon_context_options options)
{
    options.size = sizeof options;
    tenon_context *context = NULL;
    ASSERT_OK(tenon_context_create(model, &options, &context, &error));
    return context;
}

tenon_context *open_sole_context(tenon_model *model, tenon_context_options options)
{
    tenon_context *context = open_context(model, options);
    tenon_model_free(model);
    return context;
}

long planned_bytes(const tenon_context *context, const char *device, const char *field)
{
    tenon_text *plan = NULL;
    ASSERT_OK(tenon_context_plan(context, &plan, &error));
    const char *entry = strstr(tenon_text_data(plan), format_text("\"name\": \"%s\"", device));
    cr_assert_not_null(entry, "%s", tenon_text_data(plan));
    const long bytes = strtol(strchr(strstr(entry, field), ':') + 1, NULL, 10);
    tenon_text_free(plan);
    return bytes;
}
