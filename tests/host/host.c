#include "host/host.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/paths.h"

#define MOST_IDS 1024

static char notice_lines[8192];

void assert_ok(tenon_status status, tenon_error **error, const char *call)
{
    cr_assert_eq(status, TENON_OK, "%s failed: %s", call, tenon_error_cause(*error));
}

void assert_fails(tenon_status status, tenon_error **error, tenon_status code, const char *words)
{
    const char *cause = tenon_error_cause(*error);
    cr_assert_eq(status, code, "expected status %d (%s), got %d: %s", code, words, status, cause);
    cr_assert_eq(tenon_error_code(*error), code);
    cr_assert_not_null(strstr(cause, words), "expected \"%s\" in: %s", words, cause);
    cr_assert_neq(tenon_error_remedy(*error)[0], '\0');
    tenon_error_free(*error);
}

static void keep_notice(void *user, const char *text, uint64_t text_len)
{
    (void)user;
    const size_t used = strlen(notice_lines);
    snprintf(notice_lines + used, sizeof notice_lines - used, "%.*s\n", (int)text_len, text);
}

const char *notices(void)
{
    return notice_lines;
}

tenon_runtime *open_runtime(const char *folder)
{
    const char *folders[] = {folder, build_file("lib/tenon")};
    const tenon_runtime_options options = {.size = sizeof options,
                                           .plugin_folders = folder ? folders : folders + 1,
                                           .plugin_folder_count = folder ? 2 : 1,
                                           .notice = keep_notice};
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

struct reference read_reference(const char *folder)
{
    int32_t *ids = (int32_t *)format_text("%*s", (int)(MOST_IDS * sizeof *ids), "");
    struct reference reference = {.ids = ids};
    char *text = read_whole_file(format_text("%s/ids.txt", folder), NULL);
    do {
        cr_assert_lt(reference.count, MOST_IDS);
        ids[reference.count++] = (int32_t)strtol(text, &text, 10);
    } while (*text++ == ',');

    size_t bytes = 0;
    reference.logits = (const float *)read_whole_file(format_text("%s/logits.f32", folder), &bytes);
    reference.width = (uint32_t)(bytes / sizeof(float) / reference.count);
    return reference;
}

double logit_error(const struct reference *reference, const float *logits, uint32_t first_row, uint32_t row_count)
{
    float largest = 0;
    for (size_t i = 0; i < (size_t)reference->count * reference->width; i++)
        largest = fmaxf(largest, fabsf(reference->logits[i]));

    const float *expected = reference->logits + (size_t)first_row * reference->width;
    float difference = 0;
    for (size_t i = 0; i < (size_t)row_count * reference->width; i++)
        difference = isfinite(logits[i]) ? fmaxf(difference, fabsf(logits[i] - expected[i])) : INFINITY;
    return difference / largest;
}

double feed_reference(tenon_context *context, uint32_t sequence, const struct reference *reference, uint32_t first,
                      uint32_t end, uint32_t batch)
{
    float *logits = calloc((size_t)reference->count * reference->width, sizeof *logits);
    cr_assert_not_null(logits);
    for (uint32_t row = first; row < end; row += batch) {
        const uint32_t count = end - row < batch ? end - row : batch;
        const tenon_run run = {.size = sizeof run,
                               .sequence = sequence,
                               .tokens = reference->ids + row,
                               .token_count = count,
                               .logit_rows = count,
                               .logits = logits + (size_t)(row - first) * reference->width};
        ASSERT_OK(tenon_evaluate(context, &run, 1, sizeof run, &error));
    }
    const double error = logit_error(reference, logits, first, end - first);
    free(logits);
    return error;
}
