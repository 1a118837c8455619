/* What the builder refuses, and what pruning leaves. No backend takes part. */
#include <criterion/criterion.h>

#include "graph/graph.h"
#include "model/source.h"
#include "sdk/arch/arch.h"
#include "support/messages.h"
#include "support/texts.h"

#define WIDTH 4

static const float numbers[WIDTH * WIDTH];
static const char *native_op = "";

static uint32_t supports(tenon_device *device, const tenon_node *node)
{
    (void)device;
    return strcmp(node->op, native_op) == 0;
}

static tenon_linear square(tenon_graph *g)
{
    return (tenon_linear){.matrix = tenon_constant(g, numbers, TENON_SHAPE(WIDTH, WIDTH))};
}

static tenon_value embed(tenon_graph *g)
{
    return tenon_lookup(g, square(g).matrix, tenon_tokens(g));
}

/* Each operation without its version, and with "*" if it runs on the output rows. */
static const char *list_nodes(const struct graph *graph)
{
    tenon_bytes list = {0};
    for (uint32_t n = 0; n < graph->node_count; n++) {
        const tenon_node *node = &graph->nodes[n]->node;
        tenon_bytes_print(&list, "%s%.*s", n > 0 ? " " : "", (int)strcspn(node->op, "/"), node->op);
        tenon_bytes_print(&list, "%s%s", node->kernel ? "(kernel)" : "", node->output->rows ? "*" : "");
    }
    return keep_and_free(&list);
}

/* The nodes after pruning, or the cause of the failure. */
static const char *outcome_of(void (*build)(tenon_graph *g))
{
    const tenon_backend backend = {.supports = supports};
    const struct device device = {.backend = &backend};
    tenon_source *source = NULL;
    tenon_fault fault;
    assert_ok(source_create(NULL, TENON_FORMAT_GGUF, &source, &fault), &fault);
    struct pass_builder passes[PASS_COUNT] = {{.source = source, .build = build}};
    struct graph graph = {0};
    const bool is_built = graph_build(&graph, passes, &device, &fault) == TENON_OK;
    if (is_built)
        assert_ok(graph_prune(&graph, &fault), &fault);
    const char *outcome = is_built ? list_nodes(&graph) : format_text("%s", fault.cause);
    graph_free(&graph);
    source_close(source);
    return outcome;
}

static void build_shared_cache(tenon_graph *g)
{
    const tenon_attention_settings settings = {.scale = 1};
    tenon_value x = tenon_split_heads(g, tenon_silu(g, embed(g)), 1);
    tenon_gelu(g, x); /* feeds nothing */
    const tenon_value cache = tenon_cache_write(g, g->api->cache(g, 1, WIDTH, WIDTH, 0), x, x);
    x = tenon_add(g, x, tenon_attention(g, x, cache, &settings));
    tenon_output(g, "logits", tenon_merge_heads(g, tenon_attention(g, x, cache, &settings)));
}

Test(building, what_follows_the_last_write_runs_on_the_output_rows)
{
    cr_assert_str_eq(outcome_of(build_shared_cache), "lookup silu cache_write take_rows* attention* add* attention*");
}

static void build_recurrence(tenon_graph *g)
{
    const tenon_value state = g->api->recurrent_state(g, TENON_SHAPE(WIDTH - 1, WIDTH));
    tenon_output(g, "logits", tenon_causal_conv(g, embed(g), state, square(g).matrix));
}

Test(building, a_recurrent_node_sees_every_row)
{
    cr_assert_str_eq(outcome_of(build_recurrence), "lookup causal_conv take_rows*");
}

static tenon_op new_op;

static tenon_status same_shape(const tenon_node *node, tenon_shape *shape, tenon_fault *fault)
{
    (void)fault;
    *shape = node->inputs[0]->shape;
    return TENON_OK;
}

static tenon_value lower_to_silu(tenon_graph *g, const tenon_node *node, const tenon_value *inputs)
{
    (void)node;
    return tenon_silu(g, inputs[0]);
}

static tenon_value lower_to_itself(tenon_graph *g, const tenon_node *node, const tenon_value *inputs)
{
    return g->api->apply(g, node->op, inputs, 1, NULL, 0);
}

static tenon_value lower_to_less(tenon_graph *g, const tenon_node *node, const tenon_value *inputs)
{
    (void)node;
    return tenon_slice(g, inputs[0], 0, 1);
}

static void copy_rows(const tenon_kernel_call *call)
{
    memcpy(call->output, call->inputs[0],
           call->row_count * tenon_shape_elements(&call->node->output->shape) * sizeof(float));
}

static void build_new_op(tenon_graph *g)
{
    g->api->define_op(g, &new_op);
    const tenon_value x = embed(g);
    tenon_output(g, "logits", g->api->apply(g, "test.new/1", &x, 1, NULL, 0));
}

static void refuses(void (*build)(tenon_graph *g), const char *words)
{
    const char *cause = outcome_of(build);
    cr_assert_not_null(strstr(cause, words), "expected \"%s\" in: %s", words, cause);
}

Test(building, a_new_operation_is_native_or_lowered_or_a_kernel)
{
    new_op = (tenon_op){
        .size = sizeof new_op, .name = "test.new/1", .shape = same_shape, .lower = lower_to_silu, .kernel = copy_rows};
    native_op = new_op.name;
    cr_assert_str_eq(outcome_of(build_new_op), "take_rows* lookup* test.new*");
    native_op = "";
    cr_assert_str_eq(outcome_of(build_new_op), "take_rows* lookup* silu*");
    new_op.lower = NULL;
    cr_assert_str_eq(outcome_of(build_new_op), "take_rows* lookup* test.new(kernel)*");
    new_op.flags = TENON_OP_MIXES_ROWS;
    cr_assert_str_eq(outcome_of(build_new_op), "lookup test.new(kernel) take_rows*");
}

Test(building, a_faulty_new_operation_is_refused)
{
    new_op = (tenon_op){.size = sizeof new_op, .name = "test.new/1", .shape = same_shape};
    refuses(build_new_op, "a lowering or a kernel");
    new_op.lower = lower_to_itself;
    refuses(build_new_op, "does not lead back to itself");
    new_op.lower = lower_to_less;
    refuses(build_new_op, "obeys its shape rule");
    new_op.name = "test.other/1";
    refuses(build_new_op, "the operation test.new/1 is unknown");
}

static void build_two_mistakes(tenon_graph *g)
{
    tenon_block(g, 3);
    const tenon_value x = tenon_matmul(g, tenon_slice(g, embed(g), 0, 3), square(g));
    tenon_output(g, "logits", tenon_top_k(g, x, 99));
}

static void build_nothing(tenon_graph *g)
{
    embed(g);
}

static void build_with_stray_handle(tenon_graph *g)
{
    tenon_silu(g, 12345);
}

static void build_with_stray_attribute(tenon_graph *g)
{
    const tenon_value x = embed(g);
    g->api->apply(g, "silu/1", &x, 1, &(tenon_attribute){"beta", 2}, 1);
}

static void build_on_ids(tenon_graph *g)
{
    tenon_silu(g, tenon_tokens(g));
}

static void build_on_unwritten_cache(tenon_graph *g)
{
    const tenon_value cache = g->api->cache(g, 1, WIDTH, WIDTH, 0);
    tenon_attention(g, tenon_split_heads(g, embed(g), 1), cache, &(tenon_attention_settings){.scale = 1});
}

static void build_beyond_the_window(tenon_graph *g)
{
    const tenon_value x = tenon_split_heads(g, embed(g), 1);
    const tenon_value cache = tenon_cache_write(g, g->api->cache(g, 1, WIDTH, WIDTH, 8), x, x);
    tenon_attention(g, x, cache, &(tenon_attention_settings){.scale = 1, .window = 9});
}

static void build_with_stray_axis(tenon_graph *g)
{
    const tenon_rotation rotation = {.frequencies = tenon_constant(g, numbers, TENON_SHAPE(2)),
                                     .axes = tenon_constant(g, (float[]){0, 2}, TENON_SHAPE(2))};
    tenon_rope(g, tenon_split_heads(g, embed(g), 1), tenon_positions(g, 2), &rotation);
}

Test(building, the_first_mistake_sticks_with_its_scope_and_shapes)
{
    refuses(build_two_mistakes, "block 3: matmul/1 was given [3], [4, 4], none, but needs x [..., n]");
    refuses(build_nothing, "has no output");
    refuses(build_with_stray_handle, "12345 is not a value");
    refuses(build_with_stray_attribute, "exactly its own attributes");
    refuses(build_on_ids, "other kinds of input");
    refuses(build_on_unwritten_cache, "a cache that has been written");
    refuses(build_beyond_the_window, "no longer than its cache's");
    refuses(build_with_stray_axis, "axes that are constant");
}
