#include "text/template/run/evaluate.h"
#include "text/template/run/loop.h"
#include "text/template/values/list.h"
#include "text/template/values/print.h"

struct value capture_begin(struct render *render)
{
    const struct value outer_output = render->output;
    render->output = value_string("");
    return outer_output;
}

struct value capture_end(struct render *render, struct value outer_output)
{
    const struct value captured = render->output;
    render->output = outer_output;
    return captured;
}

/* A `break` inside a captured block abandons the statement that was to use it. */
static void execute_output_or_set(struct render *render, const struct syntax *node)
{
    const struct value value = evaluate_expression(render, node->subject);
    if (render->flow != FLOW_NEXT)
        return;
    if (node->kind == SYNTAX_SET)
        scope_assign(render, node->target, value);
    else
        print_value(render, &render->output, value);
}

static void execute_if(struct render *render, const struct syntax *node)
{
    const struct syntax *branch = node->items;
    while (branch && branch->condition && !value_is_true(evaluate_expression(render, branch->condition)))
        branch = branch->next;
    if (branch)
        execute_statements(render, branch->body);
}

static void execute_for(struct render *render, const struct syntax *node)
{
    loop_run(render, node, evaluate_expression(render, node->subject), render->scope, 0);
}

static void execute_with(struct render *render, const struct syntax *node)
{
    struct value values = value_of_kind(VALUE_LIST);
    for (const struct syntax *set = node->items; set; set = set->next)
        list_push(render, &values, evaluate_expression(render, set->subject));

    struct scope scope;
    scope_open(render, &scope, render->scope);
    uint32_t index = 0;
    for (const struct syntax *set = node->items; set && index < values.length; set = set->next)
        scope_assign(render, set->target, values.items[index++]);
    execute_statements(render, node->body);
    scope_close(render);
}

static void execute_jump(struct render *render, const struct syntax *node)
{
    render->flow = node->kind == SYNTAX_BREAK ? FLOW_BREAK : FLOW_CONTINUE;
}

void execute_statements(struct render *render, const struct syntax *first)
{
    static void (*const executors[])(struct render *, const struct syntax *) = {
        [SYNTAX_OUTPUT] = execute_output_or_set,
        [SYNTAX_SET] = execute_output_or_set,
        [SYNTAX_IF] = execute_if,
        [SYNTAX_FOR] = execute_for,
        [SYNTAX_WITH] = execute_with,
        [SYNTAX_BREAK] = execute_jump,
        [SYNTAX_CONTINUE] = execute_jump,
    };
    for (const struct syntax *node = first; node && render->flow == FLOW_NEXT; node = node->next) {
        render->line = node->line;
        if (!render_enter(render))
            return;
        executors[node->kind](render, node);
        render_leave(render);
    }
}

void execute_block(struct render *render, const struct syntax *first, const struct scope *enclosing)
{
    struct scope scope;
    scope_open(render, &scope, enclosing);
    execute_statements(render, first);
    scope_close(render);
}
