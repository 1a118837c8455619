#include "text/template/run/loop.h"

#include "text/template/run/evaluate.h"
#include "text/template/values/compare.h"
#include "text/template/values/heap.h"
#include "text/template/values/list.h"
#include "text/template/values/strings.h"

/* A loop's filter runs no further ahead than the body looks, because the body may change what it reads. */
struct loop {
    const struct syntax *node;
    const struct scope *enclosing;
    int64_t depth;
    struct value source;
    uint32_t *accepted; /* places in `source`; NULL without a filter */
    uint32_t accepted_count;
    uint32_t tested_count;
    uint32_t index;
    bool is_filtering;
    struct value last_changed; /* a list of one: the arguments of the last loop.changed() */
};

static void test_next_item(struct render *render, struct loop *loop)
{
    if (loop->is_filtering)
        render_fail(render, TENON_ERR_INVALID, "a loop's filter looks ahead in its own loop");
    loop->is_filtering = true;
    const uint32_t place = loop->tested_count++;
    struct scope scope;
    scope_open(render, &scope, loop->enclosing);
    scope_assign(render, loop->node->target, loop->source.items[place]);
    if (value_is_true(evaluate_expression(render, loop->node->condition)))
        loop->accepted[loop->accepted_count++] = place;
    scope_close(render);
    loop->is_filtering = false;
}

static bool has_item(struct render *render, struct loop *loop, uint32_t index)
{
    while (loop->accepted && index >= loop->accepted_count && loop->tested_count < loop->source.length &&
           render_enter(render)) {
        test_next_item(render, loop);
        render_leave(render);
    }
    return index < loop->accepted_count;
}

static struct value item_at(const struct loop *loop, uint32_t index)
{
    return loop->source.items[loop->accepted ? loop->accepted[index] : index];
}

/* Tells whether any iteration reached the end of the body, which is what Jinja's `else` asks. */
static bool iterate(struct render *render, struct loop *loop)
{
    struct scope scope;
    scope_open(render, &scope, loop->enclosing);
    scope.loop = loop;
    const struct value variable = {.kind = VALUE_LOOP, .length = scope.serial};

    bool completed = false;
    enum flow flow = FLOW_NEXT;
    struct generation generation = heap_begin_generation(render);
    for (; flow != FLOW_BREAK && has_item(render, loop, loop->index) && render_spend(render, 1); loop->index++) {
        scope_set(render, value_string("loop"), variable);
        scope_assign(render, loop->node->target, item_at(loop, loop->index));
        execute_statements(render, loop->node->body);
        flow = render->flow;
        render->flow = FLOW_NEXT;
        completed |= flow == FLOW_NEXT;
        scope_forget_variables(render);
        heap_collect(render, &generation);
    }
    scope_close(render);
    return completed;
}

void loop_run(struct render *render, const struct syntax *node, struct value iterable, const struct scope *enclosing,
              int64_t depth)
{
    struct loop loop = {.node = node, .enclosing = enclosing, .depth = depth, .source = list_from(render, iterable)};
    if (node->condition)
        loop.accepted = heap_indices(render, loop.source.length);
    else
        loop.accepted_count = loop.source.length;
    loop.last_changed = list_with_room(render, VALUE_LIST, 1);
    list_push(render, &loop.last_changed, value_of_kind(VALUE_ABSENT));
    if (!render_enter(render))
        return;
    if (!iterate(render, &loop))
        execute_block(render, node->otherwise, enclosing);
    render_leave(render);
}

static struct loop *loop_of(struct render *render, struct value variable)
{
    const struct scope *scope = scope_of(render, variable);
    return scope ? scope->loop : NULL;
}

static struct value method_cycle(struct render *render, const struct call *call)
{
    const struct loop *loop = loop_of(render, call->subject);
    const struct value choices = call->given->positional;
    if (!loop || choices.length == 0)
        return render_fail(render, TENON_ERR_INVALID, "loop.cycle() has nothing to cycle through");
    return choices.items[loop->index % choices.length];
}

static struct value method_changed(struct render *render, const struct call *call)
{
    const struct loop *loop = loop_of(render, call->subject);
    if (!loop || compare_equal(render, loop->last_changed.items[0], call->given->positional))
        return value_bool(false);
    loop->last_changed.items[0] = call->given->positional;
    return value_bool(true);
}

static int64_t count_items(struct render *render, struct loop *loop)
{
    has_item(render, loop, UINT32_MAX);
    return loop->accepted_count;
}

struct value loop_attribute(struct render *render, struct value variable, struct value name)
{
    static const struct builtin methods[] = {
        {"cycle", method_cycle, ANY_ARGUMENTS, 0, 0},
        {"changed", method_changed, ANY_ARGUMENTS, 0, 0},
        {0},
    };
    struct loop *loop = loop_of(render, variable);
    if (!loop)
        return value_of_kind(VALUE_ABSENT);
    const uint32_t index = loop->index;
    if (string_is(name, "index0") || string_is(name, "index"))
        return value_integer(index + string_is(name, "index"));
    if (string_is(name, "first"))
        return value_bool(index == 0);
    if (string_is(name, "last"))
        return value_bool(!has_item(render, loop, index + 1));
    if (string_is(name, "previtem") && index > 0)
        return item_at(loop, index - 1);
    if (string_is(name, "nextitem") && has_item(render, loop, index + 1))
        return item_at(loop, index + 1);
    if (string_is(name, "length"))
        return value_integer(count_items(render, loop));
    if (string_is(name, "revindex0") || string_is(name, "revindex"))
        return value_integer(count_items(render, loop) - index - string_is(name, "revindex0"));
    if (string_is(name, "depth0") || string_is(name, "depth"))
        return value_integer(loop->depth + string_is(name, "depth"));
    const struct builtin *method = builtin_find(methods, name);
    return method ? builtin_bind(render, method, variable) : value_of_kind(VALUE_ABSENT);
}

struct value loop_recurse(struct render *render, struct value variable, const struct arguments *arguments)
{
    const struct loop *loop = loop_of(render, variable);
    if (!loop || !loop->node->recursive || arguments->positional.length != 1)
        return render_fail(render, TENON_ERR_INVALID, "loop() needs one argument, and a loop marked 'recursive'");
    const struct value outer_output = capture_begin(render);
    loop_run(render, loop->node, arguments->positional.items[0], loop->enclosing, loop->depth + 1);
    return capture_end(render, outer_output);
}
