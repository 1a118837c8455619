#include "text/template/prompt.h"

#include "text/template/evaluate.h"
#include "text/template/heap.h"
#include "text/template/request.h"
#include "text/template/strings.h"

static void list_literal_spans(struct value text, tenon_bytes *spans)
{
    const char *marks = string_marks(text);
    for (struct span span = {0, 0}; marks && span.end < text.length;) {
        const char *start = memchr(marks + span.end, 1, text.length - span.end);
        if (!start)
            break;
        span.start = (size_t)(start - marks);
        const char *end = memchr(start, 0, text.length - span.start);
        span.end = end ? (size_t)(end - marks) : text.length;
        tenon_bytes_append(spans, &span, sizeof span);
    }
}

tenon_status prompt_render_within(const struct chat_template *chat_template, json_t *request,
                                  struct prompt_budget budget, struct prompt *prompt, tenon_fault *fault)
{
    struct render render = {
        .fault = fault,
        .step_ceiling = budget.steps,
        .max_heap_bytes = budget.memory_bytes,
        .output = value_string(""),
    };
    tenon_arena tree = {0};
    render_grant(&render, TEMPLATE_BASE_STEPS);
    render.globals = request_variables(&render, chat_template, request);
    execute_block(&render, syntax_parse(&render, &tree, chat_template->source, chat_template->source_length), NULL);

    render.line = 0;
    if (render_ok(&render)) {
        tenon_bytes_append(&prompt->text, render.output.bytes, render.output.length);
        list_literal_spans(render.output, &prompt->literal);
        if (prompt->text.failed || prompt->literal.failed)
            render_fail_memory(&render);
    }
    tenon_arena_free(&tree);
    tenon_bytes_free(&render.variables);
    heap_free_all(&render);
    return render.status;
}

tenon_status prompt_render(const struct chat_template *chat_template, json_t *request, struct prompt *prompt,
                           tenon_fault *fault)
{
    const struct prompt_budget budget = {TEMPLATE_MAX_STEPS, TEMPLATE_MAX_MEMORY_BYTES};
    return prompt_render_within(chat_template, request, budget, prompt, fault);
}

void prompt_free(struct prompt *prompt)
{
    tenon_bytes_free(&prompt->text);
    tenon_bytes_free(&prompt->literal);
}
