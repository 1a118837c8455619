#include "text/template/run/evaluate.h"

#include "text/template/run/loop.h"
#include "text/template/values/access.h"
#include "text/template/values/dict.h"
#include "text/template/values/heap.h"
#include "text/template/values/list.h"

static struct value evaluate_constant(struct render *render, const struct syntax *node)
{
    (void)render;
    return node->value;
}

static struct value evaluate_name(struct render *render, const struct syntax *node)
{
    return scope_look_up(render, node->value);
}

static struct value evaluate_container(struct render *render, const struct syntax *node)
{
    uint64_t count = 0;
    for (const struct syntax *item = node->items; item; item = item->next)
        count++;
    struct value list = list_with_room(render, node->kind == SYNTAX_TUPLE ? VALUE_TUPLE : VALUE_LIST, count);
    for (const struct syntax *item = node->items; item; item = item->next)
        list_push(render, &list, evaluate_expression(render, item));
    return node->kind == SYNTAX_DICT ? dict_from_entries(render, list) : list;
}

static struct value evaluate_attribute(struct render *render, const struct syntax *node)
{
    return access_attribute(render, evaluate_expression(render, node->subject), node->value);
}

static struct value evaluate_item(struct render *render, const struct syntax *node)
{
    const struct value subject = evaluate_expression(render, node->subject);
    return access_item(render, subject, evaluate_expression(render, node->items));
}

static struct value evaluate_slice(struct render *render, const struct syntax *node)
{
    const struct value subject = evaluate_expression(render, node->subject);
    const struct value start = evaluate_expression(render, node->items);
    const struct value stop = evaluate_expression(render, node->items->next);
    return access_slice(render, subject, start, stop, evaluate_expression(render, node->items->next->next));
}

static void evaluate_arguments(struct render *render, const struct syntax *call, struct arguments *arguments)
{
    struct value entries = value_of_kind(VALUE_LIST);
    arguments->positional = value_of_kind(VALUE_TUPLE);
    for (const struct syntax *item = call->items; item; item = item->next) {
        const bool is_plain = item->kind < SYNTAX_KEYWORD;
        const struct value value = evaluate_expression(render, is_plain ? item : item->subject);
        if (is_plain)
            list_push(render, &arguments->positional, value);
        else if (item->kind == SYNTAX_KEYWORD)
            dict_push_entry(render, &entries, item->value, value);
        else if (item->kind == SYNTAX_SPREAD)
            list_extend(render, &arguments->positional, list_from(render, value));
        else if (value.kind == VALUE_DICT)
            list_extend(render, &entries, dict_entries(value));
        else
            value_refuse(render, value, "a dict after '**'");
    }
    arguments->named = dict_from_entries(render, entries);
}

/* Calling what is missing is the one use of an object that deserves more than "undefined". */
static struct value evaluate_callee(struct render *render, const struct syntax *node)
{
    if (node->kind != SYNTAX_ATTRIBUTE)
        return evaluate_expression(render, node);
    const struct value object = evaluate_expression(render, node->subject);
    const struct value callee = access_attribute(render, object, node->value);
    if (callee.kind != VALUE_UNDEFINED)
        return callee;
    if (access_member(render, object, node->value).kind == VALUE_UNDEFINED)
        return render_fail(render, TENON_ERR_UNSUPPORTED, "%s.%.*s() changes its object, which the sandbox forbids",
                           value_type_name(object), QUOTED(node->value));
    return render_fail(render, TENON_ERR_INVALID, "%s has no method '%.*s'", value_type_name(object),
                       QUOTED(node->value));
}

static struct value evaluate_call(struct render *render, const struct syntax *node)
{
    const struct value callee = evaluate_callee(render, node->subject);
    struct arguments arguments;
    evaluate_arguments(render, node, &arguments);
    if (callee.kind == VALUE_MACRO)
        return macro_call(render, callee, &arguments);
    if (callee.kind == VALUE_LOOP)
        return loop_recurse(render, callee, &arguments);
    if (callee.kind != VALUE_FUNCTION)
        return value_refuse(render, callee, "something to call");
    const struct value subject = callee.block ? callee.block->values[0] : value_of_kind(VALUE_ABSENT);
    return builtin_call(render, callee.function, subject, &arguments);
}

static struct value evaluate_filter_or_test(struct render *render, const struct syntax *node)
{
    const struct value subject = evaluate_expression(render, node->subject);
    if (!node->builtin)
        return builtin_refuse(render, node->kind == SYNTAX_TEST ? "test" : "filter", node->value);
    struct arguments arguments;
    evaluate_arguments(render, node, &arguments);
    return builtin_call(render, node->builtin, subject, &arguments);
}

static struct value evaluate_not(struct render *render, const struct syntax *node)
{
    return value_bool(!value_is_true(evaluate_expression(render, node->subject)));
}

static struct value evaluate_sign(struct render *render, const struct syntax *node)
{
    return operation_sign(render, node->operation == OPERATION_SUBTRACT, evaluate_expression(render, node->subject));
}

static struct value evaluate_chain(struct render *render, const struct syntax *node)
{
    struct value result = evaluate_expression(render, node->subject);
    for (const struct syntax *operand = node->items; operand && render_ok(render); operand = operand->next) {
        const bool is_logical = operand->operation == OPERATION_OR || operand->operation == OPERATION_AND;
        if (is_logical && value_is_true(result) == (operand->operation == OPERATION_OR))
            break;
        const struct value right = evaluate_expression(render, operand->subject);
        render->line = operand->line;
        result = is_logical ? right : operation_apply(render, operand->operation, result, right);
    }
    return result;
}

static struct value evaluate_comparison(struct render *render, const struct syntax *node)
{
    struct value left = evaluate_expression(render, node->subject);
    for (const struct syntax *operand = node->items; operand; operand = operand->next) {
        const struct value right = evaluate_expression(render, operand->subject);
        if (!render_ok(render) || !operation_holds(render, operand->operation, left, right))
            return value_bool(false);
        left = right;
    }
    return value_bool(true);
}

static struct value evaluate_conditional(struct render *render, const struct syntax *node)
{
    const bool holds = value_is_true(evaluate_expression(render, node->condition));
    const struct syntax *chosen = holds ? node->subject : node->otherwise;
    return chosen ? evaluate_expression(render, chosen) : value_undefined(value_string(""));
}

static struct value evaluate_capture(struct render *render, const struct syntax *node)
{
    const struct value outer_output = capture_begin(render);
    execute_block(render, node->body, render->scope);
    return capture_end(render, outer_output);
}

static struct value evaluate_macro(struct render *render, const struct syntax *node)
{
    return (struct value){.kind = VALUE_MACRO, .length = render->scope->serial, .macro = node};
}

struct value evaluate_expression(struct render *render, const struct syntax *node)
{
    /* With a table, unlike a switch, each level of recursion has the stack frame of its own kind only. */
    static struct value (*const evaluators[])(struct render *, const struct syntax *) = {
        [SYNTAX_CONSTANT] = evaluate_constant,
        [SYNTAX_NAME] = evaluate_name,
        [SYNTAX_LIST] = evaluate_container,
        [SYNTAX_TUPLE] = evaluate_container,
        [SYNTAX_DICT] = evaluate_container,
        [SYNTAX_ATTRIBUTE] = evaluate_attribute,
        [SYNTAX_ITEM] = evaluate_item,
        [SYNTAX_SLICE] = evaluate_slice,
        [SYNTAX_CALL] = evaluate_call,
        [SYNTAX_FILTER] = evaluate_filter_or_test,
        [SYNTAX_TEST] = evaluate_filter_or_test,
        [SYNTAX_NOT] = evaluate_not,
        [SYNTAX_SIGN] = evaluate_sign,
        [SYNTAX_CHAIN] = evaluate_chain,
        [SYNTAX_COMPARISON] = evaluate_comparison,
        [SYNTAX_CONDITIONAL] = evaluate_conditional,
        [SYNTAX_CAPTURE] = evaluate_capture,
        [SYNTAX_MACRO] = evaluate_macro,
    };
    if (!render_enter(render))
        return value_of_kind(VALUE_NONE);
    const uint32_t outer_line = render->line;
    render->line = node->line;
    const struct value value = evaluators[node->kind](render, node);
    render->line = outer_line;
    render_leave(render);
    return value;
}
