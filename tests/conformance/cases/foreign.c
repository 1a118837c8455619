/* What a backend has never heard of: it must decline it, or run the C kernel that comes with it. */
#include <math.h>

#include "conformance/cases/layers.h"
#include "sdk/node.h"
#include "sdk/types/types.h"

#define WIDTH 32

/* Each row backwards, times a weight of Q8_0, plus an attribute. The second input is absent. */
static void reverse_rows(const tenon_node *node, const tenon_step *step, const void *const *inputs, void *output,
                         uint32_t row_count)
{
    (void)step;
    const float term = inputs[1] ? NAN : (float)tenon_attribute_of(node, "term");
    float weight[WIDTH];
    node->inputs[2]->type->decode(inputs[2], 1, weight);

    const float *x = inputs[0];
    float *result = output;
    for (size_t row = 0; row < row_count; row++) {
        for (size_t i = 0; i < WIDTH; i++)
            result[row * WIDTH + i] = x[row * WIDTH + WIDTH - 1 - i] * weight[i] + term;
    }
}

/* Running sums along each sequence's rows. */
static void accumulate_rows(const tenon_node *node, const tenon_step *step, const void *const *inputs, void *output,
                            uint32_t row_count)
{
    const uint32_t *starts = step->rows[node->output->rows]->starts;
    const float *x = inputs[0];
    float *result = output;
    for (uint32_t s = 0; s < step->sequence_count; s++) {
        const size_t first = (size_t)starts[s] * WIDTH;
        for (size_t i = first; i < (size_t)starts[s + 1] * WIDTH && i < (size_t)row_count * WIDTH; i++)
            result[i] = x[i] + (i >= first + WIDTH ? result[i - WIDTH] : 0);
    }
}

static struct graph *kernel_case(bool mixes_rows)
{
    struct graph *graph = graph_create("a C kernel%s", mixes_rows ? " that mixes rows" : "");
    operand x = NODE(graph, "silu/1", {graph_floats(graph, TENON_SHAPE(WIDTH))});
    if (mixes_rows) {
        x = NODE(graph, "example.accumulate/1", {x}, .kernel = accumulate_rows, .flags = TENON_OP_MIXES_ROWS);
    } else {
        operand weight = graph_matrix(graph, tenon_type_by_id(TENON_TYPE_Q8_0), TENON_SHAPE(WIDTH));
        x = NODE(graph, "example.reverse/1", {x, &absent, weight}, {{"term", 0.5}}, .kernel = reverse_rows);
    }
    graph_export(graph, rms_norm(graph, x, false));
    graph->scenario = &prompt_scenario;
    return graph;
}

static struct graph *unknown_case(const char *what, const char *op, const char *attribute, bool extra_input)
{
    struct graph *graph = graph_create("declining an unknown %s", what);
    operand x = graph_floats(graph, TENON_SHAPE(WIDTH));
    NODE(graph, op, {x, extra_input ? x : NULL}, {{"factor", 2}, {attribute, 1}});
    graph->must_decline = true;
    return graph;
}

void judge_foreign(struct suite *suite)
{
    suite_judge(suite, kernel_case(false));
    suite_judge(suite, kernel_case(true));
    suite_judge(suite, unknown_case("operation", "example.unheard_of/1", NULL, false));
    suite_judge(suite, unknown_case("revision", "scale/1000", NULL, false));
    suite_judge(suite, unknown_case("attribute", "scale/1", "unheard_of", false));
    suite_judge(suite, unknown_case("input", "scale/1", NULL, true));
}
