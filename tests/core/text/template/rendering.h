/* What the template tests share. */
#ifndef TENON_TESTS_CORE_TEXT_TEMPLATE_RENDERING_H
#define TENON_TESTS_CORE_TEXT_TEMPLATE_RENDERING_H

#include "support/json.h"
#include "text/template/prompt.h"

#define NO_MESSAGES "{\"messages\": []}"
#define MEBIBYTE (UINT64_C(1) << 20)

struct chat_template template_from(const char *source);

/* `name` is relative to this folder. */
const char *suite_file(const char *name);
json_t *load_suite_json(const char *name);

/* These take over `request`. The text lives until the test ends. */
const char *expect_text(const char *source, json_t *request);
void expect_fault(const char *source, json_t *request, tenon_status code, const char *part_of_cause);

/* Takes over `request`, and gives the prompt's length. Expects a limit whose fault has `cause`, unless that is NULL. */
size_t render_within(const char *source, json_t *request, struct prompt_budget budget, const char *cause);

/* One message with one tool call. */
json_t *request_with_arguments(const char *arguments);

/* `open` and `close` `count` times each around `middle`. */
const char *nest(const char *open, const char *middle, const char *close, size_t count);

#endif
