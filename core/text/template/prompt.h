/* A chat request, rendered through a Jinja template as transformers would. */
#ifndef TENON_CORE_TEXT_TEMPLATE_PROMPT_H
#define TENON_CORE_TEXT_TEMPLATE_PROMPT_H

#include <jansson.h>

#include "sdk/bytes.h"
#include "text/span.h"

struct chat_template {
    const char *source;
    size_t source_length;
    const char *bos_token;
    const char *eos_token;
};

struct prompt {
    tenon_bytes text;
    tenon_bytes literal; /* of struct span: the parts of `text` that came from the request */
    tenon_bytes plain;   /* those of them that are not an assistant's content or reasoning */
};

/* Reads "messages", "tools", "chat_template_kwargs", "reasoning_effort" and "add_generation_prompt" (default true)
 * from `request`, and leaves its other fields to the caller. `prompt` starts zeroed and needs prompt_free() either way.
 * docs/templates.md lists the faults and the limits. */
tenon_status prompt_render(const struct chat_template *chat_template, json_t *request, struct prompt *prompt,
                           tenon_fault *fault);

/* Only refuses a malformed request, as prompt_render() would. */
tenon_status prompt_check(const json_t *request, tenon_fault *fault);

/* A budget below that of text/template/limits.h, for prompt_render_within(). */
struct prompt_budget {
    uint64_t steps;
    uint64_t memory_bytes;
};

tenon_status prompt_render_within(const struct chat_template *chat_template, json_t *request,
                                  struct prompt_budget budget, struct prompt *prompt, tenon_fault *fault);

void prompt_free(struct prompt *prompt);

#endif
