/* What a backend has never heard of: it must decline it, or run the C kernel that comes with it. */
#include <math.h>

#include "conformance/cases/layers.h"
#include "sdk/node.h"
#include "sdk/types/types.h"

#define WIDTH 32
#define SCANNED 300

/* Each row backwards, times a weight of Q8_0, plus an attribute. The second input is absent. */
static void reverse_rows(const tenon_kernel_call *call)
{
    const float term = call->inputs[1] ? NAN : (float)tenon_attribute_of(call->node, "term");
    float weight[WIDTH];
    call->node->inputs[2]->type->decode(call->inputs[2], 1, weight);

    const float *x = call->inputs[0];
    float *result = call->output;
    for (size_t row = 0; row < call->row_count; row++) {
        for (size_t i = 0; i < WIDTH; i++)
            result[row * WIDTH + i] = x[row * WIDTH + WIDTH - 1 - i] * weight[i] + term;
    }
}

/* Running sums along each sequence's rows. */
static void accumulate_rows(const tenon_kernel_call *call)
{
    const uint32_t *starts = call->step->rows[call->node->output->rows]->starts;
    const float *x = call->inputs[0];
    float *result = call->output;
    for (uint32_t s = 0; s < call->step->sequence_count; s++) {
        const size_t first = (size_t)starts[s] * WIDTH;
        for (size_t i = first; i < (size_t)starts[s + 1] * WIDTH && i < (size_t)call->row_count * WIDTH; i++)
            result[i] = x[i] + (i >= first + WIDTH ? result[i - WIDTH] : 0);
    }
}

/* Sums that fade, from step to step. */
static void scan_rows(const tenon_kernel_call *call)
{
    const float *x = call->inputs[0];
    float *result = call->output;
    for (size_t i = 0; i < (size_t)call->row_count * SCANNED; i++)
        result[i] = call->state[i % SCANNED] = call->state[i % SCANNED] / 2 + x[i];
}

static struct graph *scan_case(const struct scenario *scenario)
{
    struct graph *graph = graph_create("a C kernel with a state%s", scenario->keeps_rows ? " that keeps rows" : "");
    graph->scenario = scenario;
    graph->shows_states = true;
    operand x = graph_floats(graph, TENON_SHAPE(SCANNED));
    operand state = graph_slot(graph, TENON_SHAPE(1, 3, SCANNED / 3));
    graph_export(graph, NODE(graph, "example.scan/1", {x, state}, .kernel = scan_rows));
    return graph;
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
    suite_judge(suite, scan_case(&ragged_scenario));
    suite_judge(suite, scan_case(&guessed_scenario));
    suite_judge(suite, unknown_case("operation", "example.unheard_of/1", NULL, false));
    suite_judge(suite, unknown_case("revision", "scale/1000", NULL, false));
    suite_judge(suite, unknown_case("attribute", "scale/1", "unheard_of", false));
    suite_judge(suite, unknown_case("input", "scale/1", NULL, true));
}
