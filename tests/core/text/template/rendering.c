#include "core/text/template/rendering.h"

#include <string.h>

#include <criterion/criterion.h>

#include "support/paths.h"

struct chat_template template_from(const char *source)
{
    return (struct chat_template){source, strlen(source), "<s>", "</s>"};
}

const char *suite_file(const char *name)
{
    return source_file(format_text("tests/core/text/template/%s", name));
}

json_t *load_suite_json(const char *name)
{
    json_error_t error;
    json_t *json = json_load_file(suite_file(name), JSON_ALLOW_NUL, &error);
    cr_assert_not_null(json, "%s", error.text);
    return json;
}

const char *expect_text(const char *source, json_t *request)
{
    const struct chat_template chat_template = template_from(source);
    struct prompt prompt = {0};
    tenon_fault fault = {0};
    cr_assert_eq(prompt_render(&chat_template, request, &prompt, &fault), TENON_OK, "%.200s: %s", source, fault.cause);
    const char *text = format_text("%s", tenon_bytes_string(&prompt.text));
    prompt_free(&prompt);
    json_decref(request);
    return text;
}

void expect_fault(const char *source, json_t *request, tenon_status code, const char *part_of_cause)
{
    const struct chat_template chat_template = template_from(source);
    struct prompt prompt = {0};
    tenon_fault fault = {0};
    cr_expect_eq(prompt_render(&chat_template, request, &prompt, &fault), code, "%.200s: %s", source, fault.cause);
    cr_expect_not_null(strstr(fault.cause, part_of_cause), "%.200s: %s", source, fault.cause);
    cr_expect_str_not_empty(fault.remedy);
    cr_expect_eq(prompt.text.length, 0);
    prompt_free(&prompt);
    json_decref(request);
}

size_t render_within(const char *source, json_t *request, struct prompt_budget budget, const char *cause)
{
    const struct chat_template chat_template = template_from(source);
    struct prompt prompt = {0};
    tenon_fault fault = {0};
    const tenon_status status = prompt_render_within(&chat_template, request, budget, &prompt, &fault);
    cr_expect_eq(status, cause ? TENON_ERR_LIMIT : TENON_OK, "%.300s: %s", source, fault.cause);
    cr_expect(!cause || strstr(fault.cause, cause), "%.300s: %s", source, fault.cause);
    const size_t length = prompt.text.length;
    prompt_free(&prompt);
    json_decref(request);
    return length;
}

json_t *request_with_arguments(const char *arguments)
{
    return json_pack("{s[{ss s[{ss}]}]}", "messages", "role", "assistant", "tool_calls", "arguments", arguments);
}

const char *nest(const char *open, const char *middle, const char *close, size_t count)
{
    return format_text("%s%s%s", repeated(open, count), middle, repeated(close, count));
}
