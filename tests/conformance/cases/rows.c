/* Lookups, slices and routing. */
#include "conformance/cases/layers.h"
#include "sdk/types/types.h"

static const int32_t stray_ids[] = {-1, 300, INT32_MAX, INT32_MIN};

static struct graph *lookup_case(const tenon_type *type, const tenon_shape *ids_shape, int32_t stray_id)
{
    struct graph *graph =
        graph_create("lookup %s, ids %s%s", type->name, tenon_shape_print(ids_shape).text, stray_id ? ", stray" : "");
    tenon_shape shape = *ids_shape;
    shape.dims[shape.rank++] = 3 * type->block_weights;
    operand table = graph_matrix(graph, type, TENON_SHAPE(300, tenon_shape_width(&shape)));
    graph_export(graph, NODE(graph, "lookup/1", {table, draw_ids(graph, ids_shape, 300)}, .shape = &shape));
    graph->precision = PRECISION_ELEMENT;
    graph->stray_id = stray_id;
    return graph;
}

static struct graph *take_rows_case(bool of_ids, int32_t stray_id)
{
    struct graph *graph = graph_create("take_rows of %s%s", of_ids ? "ids" : "floats", stray_id ? ", stray" : "");
    operand x = of_ids ? draw_ids(graph, TENON_SHAPE(3), 1 << 30) : graph_floats(graph, TENON_SHAPE(3, 11));
    graph_export(graph, take_outputs(graph, x));
    graph->precision = PRECISION_EXACT;
    graph->stray_id = stray_id;
    return graph;
}

static struct graph *take_blocks_case(uint32_t count, int32_t stray_id)
{
    struct graph *graph = graph_create("take_rows, %u to a row%s", count, stray_id ? ", stray" : "");
    operand x = graph_floats(graph, TENON_SHAPE(37));
    operand ids = graph_import(graph, TENON_ROWS_OUTPUTS, TENON_SHAPE(count), FILL_OUTPUT_ROWS, 0);
    graph_export(graph, NODE(graph, "take_rows/1", {x, ids}, .shape = TENON_SHAPE(count, 37)));
    graph->precision = PRECISION_EXACT;
    graph->stray_id = stray_id;
    return graph;
}

static struct graph *slice_case(uint64_t vectors, uint64_t width, uint64_t start, uint64_t count)
{
    struct graph *graph = graph_create("slice %u from %u of %u", (unsigned)count, (unsigned)start, (unsigned)width);
    operand x = graph_floats(graph, TENON_SHAPE(vectors, width));
    graph_export(graph, NODE(graph, "slice/1", {x}, {{"start", (double)start}, {"count", (double)count}},
                             TENON_SHAPE(vectors, count)));
    graph->precision = PRECISION_EXACT;
    return graph;
}

static struct graph *top_k_case(uint32_t experts, uint32_t k, enum filling filling)
{
    const char *scores_are = filling == FILL_NAN ? "NaN" : filling == FILL_TIES ? "tied" : "random";
    struct graph *graph = graph_create("top_k %u of %u, %s", k, experts, scores_are);
    operand scores = graph_import(graph, TENON_ROWS_TOKENS, TENON_SHAPE(experts), filling, 5);
    graph_export(graph, NODE(graph, "top_k/1", {scores}, {{"k", k}}, TENON_SHAPE(k), .gives_ids = true));
    graph->precision = filling == FILL_NAN ? PRECISION_DISTINCT : PRECISION_EXACT;
    graph->id_bound = (int32_t)experts;
    return graph;
}

/* Scores spread to 5, so a `limit` below that makes the best of them tie. With 0 they stay as they are. */
static struct graph *shortlist_case(uint32_t count, uint32_t k, enum filling filling, double limit)
{
    const char *scores_are = filling == FILL_NAN ? "NaN" : filling == FILL_TIES ? "partly infinite" : "random";
    struct graph *graph = graph_create("shortlist %u of %u, %s%s", k, count, scores_are, limit > 0 ? ", tied" : "");
    operand scores = graph_import(graph, TENON_ROWS_OUTPUTS, TENON_SHAPE(count), filling, 5);
    if (limit > 0)
        scores = NODE(graph, "clamp/1", {scores}, {{"low", -limit}, {"high", limit}});
    graph_export(graph, NODE(graph, "shortlist/1", {scores}, {{"k", k}}, TENON_SHAPE(2, k)));
    graph->precision = PRECISION_EXACT;
    return graph;
}

static void judge_shortlists(struct suite *suite)
{
    suite_judge(suite, shortlist_case(1, 1, FILL_RANDOM, 0));
    suite_judge(suite, shortlist_case(64, 64, FILL_RANDOM, 2));
    suite_judge(suite, shortlist_case(300, 40, FILL_RANDOM, 0));
    suite_judge(suite, shortlist_case(2500, 64, FILL_RANDOM, 4));
    suite_judge(suite, shortlist_case(9001, 64, FILL_RANDOM, 0));
    suite_judge(suite, shortlist_case(5, 3, FILL_TIES, 0));
    suite_judge(suite, shortlist_case(70, 64, FILL_NAN, 0));
}

static struct graph *route_weights_case(uint32_t experts, uint32_t k, bool renormalize, int32_t stray_id)
{
    struct graph *graph =
        graph_create("route_weights %u of %u, renormalize %d%s", k, experts, renormalize, stray_id ? ", stray" : "");
    operand scores = graph_import(graph, TENON_ROWS_TOKENS, TENON_SHAPE(experts), FILL_RANDOM, experts == 7 ? 200 : 4);
    operand ids = draw_ids(graph, TENON_SHAPE(k), experts);
    graph_export(graph, NODE(graph, "route_weights/1", {scores, ids}, {{"renormalize", renormalize}}, TENON_SHAPE(k)));
    graph->precision = PRECISION_ELEMENT;
    graph->stray_id = stray_id;
    return graph;
}

static struct graph *weighted_sum_case(uint32_t k, uint32_t width)
{
    struct graph *graph = graph_create("weighted_sum of [%u, %u]", k, width);
    operand x = graph_floats(graph, TENON_SHAPE(k, width));
    operand weights = graph_floats(graph, TENON_SHAPE(k));
    graph_export(graph, NODE(graph, "weighted_sum/1", {x, weights}, .shape = TENON_SHAPE(width)));
    return graph;
}

static void judge_routing(struct suite *suite)
{
    static const uint32_t routings[][2] = {{1, 1}, {7, 7}, {7, 2}, {33, 4}, {300, 10}};
    for (size_t i = 0; i < TENON_COUNT(routings); i++) {
        const uint32_t experts = routings[i][0];
        const uint32_t k = routings[i][1];
        suite_judge(suite, top_k_case(experts, k, FILL_RANDOM));
        suite_judge(suite, top_k_case(experts, k, FILL_TIES));
        suite_judge(suite, top_k_case(experts, k, FILL_NAN));
        suite_judge(suite, route_weights_case(experts, k, false, 0));
        suite_judge(suite, route_weights_case(experts, k, true, 0));
        suite_judge(suite, weighted_sum_case(k, experts));
    }
}

void judge_rows(struct suite *suite)
{
    for (uint32_t i = 0; matrix_type_at(i); i++) {
        suite_judge(suite, lookup_case(matrix_type_at(i), &(tenon_shape){0}, 0));
        suite_judge(suite, lookup_case(matrix_type_at(i), TENON_SHAPE(2, 3), 0));
    }
    for (size_t i = 0; i < TENON_COUNT(stray_ids); i++) {
        suite_judge(suite, lookup_case(tenon_type_by_id(TENON_TYPE_F16), TENON_SHAPE(2), stray_ids[i]));
        suite_judge(suite, take_rows_case(false, stray_ids[i]));
        suite_judge(suite, route_weights_case(300, 2, i % 2, stray_ids[i]));
    }
    suite_judge(suite, take_rows_case(false, 0));
    suite_judge(suite, take_rows_case(true, 0));
    suite_judge(suite, take_blocks_case(4, 0));
    suite_judge(suite, take_blocks_case(9, 0));
    suite_judge(suite, take_blocks_case(4, -1));
    suite_judge(suite, slice_case(1, 1, 0, 1));
    suite_judge(suite, slice_case(1, 300, 37, 263));
    suite_judge(suite, slice_case(5, 19, 3, 9));
    judge_routing(suite);
    judge_shortlists(suite);
}
