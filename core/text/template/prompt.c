#include "text/template/prompt.h"

#include "text/template/request.h"
#include "text/template/run/evaluate.h"
#include "text/template/values/heap.h"
#include "text/template/values/strings.h"

static void add_span(tenon_bytes *spans, struct span span)
{
    struct span *last = spans->length > 0 ? (struct span *)(spans->data + spans->length) - 1 : NULL;
    if (last && last->end == span.start)
        last->end = span.end;
    else
        tenon_bytes_append(spans, &span, sizeof span);
}

static void list_spans(struct value text, struct prompt *prompt)
{
    const char *marks = string_marks(text);
    for (struct span run = {0, 0}; marks && run.start < text.length; run.start = run.end) {
        while (run.end < text.length && marks[run.end] == marks[run.start])
            run.end++;
        if (marks[run.start] != MARK_TEMPLATE)
            add_span(&prompt->literal, run);
        if (marks[run.start] == MARK_REQUEST)
            add_span(&prompt->plain, run);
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
        list_spans(render.output, prompt);
        if (prompt->text.failed || prompt->literal.failed || prompt->plain.failed)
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

tenon_status prompt_check(const json_t *request, tenon_fault *fault)
{
    struct render render = {.fault = fault};
    request_check(&render, request);
    return render.status;
}

void prompt_free(struct prompt *prompt)
{
    tenon_bytes_free(&prompt->text);
    tenon_bytes_free(&prompt->literal);
    tenon_bytes_free(&prompt->plain);
}
