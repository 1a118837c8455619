/* What the conformance suite cannot see: fusions, the size of the scratch, borrowing, and refusals. */
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "conformance/cases/layers.h"
#include "operations/products.h"
#include "program/program.h"
#include "sdk/types/types.h"
#include "support/allocations.h"

#define WIDTH 64
#define ROWS 21 /* the most in ragged_scenario */
#define VALUE_BYTES ((uint64_t)ROWS * WIDTH * sizeof(float))
#define PORT_BYTES (4 * VALUE_BYTES)

/* One segment, with borrowed weights and zeros for imports. */
static struct {
    const tenon_backend *backend;
    tenon_device *device;
    tenon_fault fault;
    tenon_bytes notices;
    struct graph *graph;
    const tenon_weight *weights[MOST_OPERANDS];
    tenon_port ports[MOST_OPERANDS];
    const tenon_port *port_list[MOST_OPERANDS];
    tenon_segment segment;
    tenon_buffer *port_buffer;
    tenon_program *program;
} the;

static void keep_notice(const tenon_core *core, const char *text, uint64_t text_len)
{
    (void)core;
    tenon_bytes_append(&the.notices, text, text_len);
}

static const tenon_core core = {.size = sizeof core, .notice = keep_notice};

static tenon_status open_device(uint32_t threads, tenon_device **device)
{
    return the.backend->open_device(&core, 0, &(tenon_device_options){sizeof(tenon_device_options), threads}, device,
                                    &the.fault);
}

static void set_up(void)
{
    the.backend = tenon_plugin_table(TENON_BACKEND_TABLE);
    the.graph = graph_create("block 7");
    setenv("TENON_CPU_PROFILE", "1", 1);
    cr_assert_eq(open_device(2, &the.device), TENON_OK);
}

static void tear_down(void)
{
    the.backend->free_program(the.device, the.program);
    the.backend->release(the.device, the.segment.scratch);
    the.backend->release(the.device, the.port_buffer);
    the.backend->close_device(the.device);
    graph_free(the.graph);
    tenon_bytes_free(&the.notices);
}

TestSuite(backend, .init = set_up, .fini = tear_down);

static uint64_t plan(void)
{
    static const uint32_t max_rows[] = {ROWS, ROWS};
    const struct graph *graph = the.graph;
    the.segment = (tenon_segment){
        .size = sizeof the.segment,
        .node_count = graph->node_count,
        .nodes = (const tenon_node *const *)graph->nodes,
        .weights = the.weights,
        .ports = the.port_list,
        .value_count = graph->value_count,
        .max_rows = max_rows,
        .row_set_count = ROW_SET_COUNT,
        .max_sequences = SEQUENCE_COUNT,
        .max_length = 100,
    };
    cr_assert_eq(the.backend->allocate(the.device, MOST_OPERANDS * PORT_BYTES, &the.port_buffer, &the.fault), TENON_OK);
    for (uint32_t i = 0; i < graph->weight_count; i++)
        the.weights[i] = &graph->weights[i];
    for (uint32_t i = 0; i < graph->value_count; i++) {
        the.ports[i] = (tenon_port){sizeof(tenon_port), i, the.port_buffer, i * PORT_BYTES};
        if (graph->values[i].imported || graph->values[i].exported)
            the.port_list[the.segment.port_count++] = &the.ports[i];
    }

    uint64_t bytes = 0;
    cr_assert_eq(the.backend->plan_segment(the.device, &the.segment, &bytes, &the.fault), TENON_OK);
    return bytes;
}

static tenon_status compile_in(uint64_t scratch_bytes)
{
    if (scratch_bytes > 0)
        TENON_TRY(the.backend->allocate(the.device, scratch_bytes, &the.segment.scratch, &the.fault));
    return the.backend->compile(the.device, &the.segment, &the.program, &the.fault);
}

static tenon_status run(uint32_t step)
{
    const struct batch *batch = batch_make(&the.graph->arena, the.graph, step, EVERY_SEQUENCE);
    return the.backend->run(the.device, the.program, &batch->step, &the.fault);
}

static operand project(operand x)
{
    return matmul(the.graph, x, draw_projection(the.graph, TENON_SHAPE(WIDTH, WIDTH)), false);
}

static void add_feed_forward(void)
{
    operand x = graph_floats(the.graph, TENON_SHAPE(WIDTH));
    operand h = rms_norm(the.graph, x, true);
    operand gate = project(h);
    operand up = project(h);
    graph_export(the.graph, NODE(the.graph, "add/1", {x, project(gating(the.graph, 0, gate, up))}));
}

static void assert_cause_has(const char *text)
{
    cr_assert_not_null(strstr(the.fault.cause, text), "%s", the.fault.cause);
}

Test(backend, fuses_a_feed_forward_into_three_tasks)
{
    add_feed_forward();
    cr_assert_eq(compile_in(plan()), TENON_OK);
    cr_assert_eq(the.program->task_count, 3);
    cr_assert_not_null(the.program->tasks[1].products->matmul.gating.combine);
    cr_assert_not_null(the.program->tasks[2].products->matmul.products[0].residual);
}

Test(backend, joins_products_that_stand_apart_and_shares_angles)
{
    operand x = graph_floats(the.graph, TENON_SHAPE(WIDTH));
    operand positions = draw_ids(the.graph, TENON_SHAPE(1), 9);
    operand frequencies = graph_weight(the.graph, TENON_SHAPE(8), NULL, 1);
    for (int i = 0; i < 3; i++) {
        operand head = graph_reshape(the.graph, rms_norm(the.graph, project(x), true), TENON_SHAPE(1, WIDTH));
        graph_export(the.graph, NODE(the.graph, "rope/1", {head, positions, frequencies, &absent},
                                     {{"adjacent", 0}, {"magnitude", 1}}));
    }
    cr_assert_eq(compile_in(plan()), TENON_OK);
    cr_assert_eq(the.program->tasks[0].products->matmul.product_count, 3);
    cr_assert_eq(the.program->task_count, 1 + 3 + 1 + 3);
    cr_assert_eq(the.program->stage_count, 2);
}

Test(backend, runs_a_chain_in_place)
{
    operand x = graph_floats(the.graph, TENON_SHAPE(WIDTH));
    for (int i = 0; i < 20; i++)
        x = rms_norm(the.graph, x, false);
    graph_export(the.graph, x);
    cr_assert_eq(plan(), VALUE_BYTES);
}

Test(backend, reuses_the_scratch_of_dead_values)
{
    operand x = graph_floats(the.graph, TENON_SHAPE(WIDTH));
    for (int i = 0; i < 20; i++)
        x = project(x);
    graph_export(the.graph, x);
    cr_assert_eq(compile_in(plan()), TENON_OK);
    cr_assert_leq(the.program->scratch_bytes, 2 * (VALUE_BYTES + the.program->tasks[0].workspace_bytes));
}

Test(backend, refuses_a_scratch_that_is_a_byte_short)
{
    add_feed_forward();
    cr_assert_eq(compile_in(plan() - 1), TENON_ERR_INVALID);
    cr_assert_null(the.program);
}

Test(backend, survives_each_failed_allocation_and_runs_without_any)
{
    add_feed_forward();
    cr_assert_eq(the.backend->allocate(the.device, plan(), &the.segment.scratch, &the.fault), TENON_OK);
    for (long successes = 0; !the.program; successes++) {
        fail_allocation(successes);
        const tenon_status status = compile_in(0);
        cr_assert_eq(status, allocation_failed() ? TENON_ERR_NO_MEMORY : TENON_OK);
    }

    const struct batch *batch = batch_make(&the.graph->arena, the.graph, 0, EVERY_SEQUENCE);
    fail_allocation(0);
    cr_assert_eq(the.backend->run(the.device, the.program, &batch->step, &the.fault), TENON_OK);
    cr_assert(!allocation_failed());
}

Test(backend, refuses_a_step_beyond_its_maxima)
{
    add_feed_forward();
    cr_assert_eq(compile_in(plan()), TENON_OK);
    the.graph->scenario = &prompt_scenario;
    cr_assert_eq(run(0), TENON_ERR_LIMIT);
    assert_cause_has("149 rows");
}

Test(backend, names_a_stray_id)
{
    operand ids = draw_ids(the.graph, &(tenon_shape){0}, 10);
    operand table = graph_weight(the.graph, TENON_SHAPE(10, WIDTH), NULL, 1);
    graph_export(the.graph, NODE(the.graph, "lookup/1", {table, ids}, .shape = TENON_SHAPE(WIDTH)));
    cr_assert_eq(compile_in(plan()), TENON_OK);
    cr_assert_eq(the.backend->write(the.device, the.port_buffer, 8, &(int32_t){10}, 4, &the.fault), TENON_OK);
    cr_assert_eq(run(0), TENON_ERR_INVALID);
    assert_cause_has("block 7: lookup/1 was given the id 10");
}

Test(backend, profiles_prompts_and_generation_apart)
{
    add_feed_forward();
    cr_assert_eq(compile_in(plan()), TENON_OK);
    for (uint32_t step = 0; step < 3; step++)
        cr_assert_eq(run(step), TENON_OK);
    the.backend->free_program(the.device, the.program);
    the.program = NULL;

    const char *text = tenon_bytes_string(&the.notices);
    cr_assert_not_null(strstr(text, "prompts: 21 tokens in 1 step"), "%s", text);
    cr_assert_not_null(strstr(text, "generation: 4 tokens in 2 steps"), "%s", text);
    cr_assert_not_null(strstr(text, "matmul/1 F32 [128, 64] gated"), "%s", text);
}

static uint64_t planned_bytes(operand weight, size_t misalignment)
{
    tenon_weight moved = the.graph->weights[weight->index];
    moved.mapped = (const char *)moved.mapped + misalignment;
    uint64_t layout = 0;
    uint64_t bytes = 0;
    cr_assert_eq(the.backend->plan_weight(the.device, &moved, &layout, &bytes, &the.fault), TENON_OK);
    return bytes;
}

Test(backend, borrows_what_it_can_read_in_place)
{
    operand table = graph_matrix(the.graph, tenon_type_by_id(TENON_TYPE_Q8_0), TENON_SHAPE(10, WIDTH));
    operand x =
        NODE(the.graph, "lookup/1", {table, draw_ids(the.graph, &(tenon_shape){0}, 10)}, .shape = TENON_SHAPE(WIDTH));
    operand weight = graph_weight(the.graph, TENON_SHAPE(WIDTH), NULL, 1);
    NODE(the.graph, "mul/1", {x, weight});
    cr_assert_eq(planned_bytes(table, 1), 0);
    cr_assert_eq(planned_bytes(weight, 0), 0);
    cr_assert_eq(planned_bytes(weight, 2), WIDTH * sizeof(float));
}

Test(backend, refuses_what_is_out_of_bounds)
{
    tenon_device *device = NULL;
    tenon_buffer *buffer = NULL;
    cr_assert_eq(open_device(DEVICE_MOST_THREADS + 1, &device), TENON_ERR_LIMIT);
    cr_assert_eq(the.backend->allocate(the.device, UINT64_MAX, &buffer, &the.fault), TENON_ERR_NO_MEMORY);
    cr_assert_eq(the.backend->allocate(the.device, 8, &the.port_buffer, &the.fault), TENON_OK);
    cr_assert_eq(the.backend->write(the.device, the.port_buffer, 5, "four", 4, &the.fault), TENON_ERR_INVALID);
    cr_assert_eq(the.backend->read(the.device, the.port_buffer, UINT64_MAX, &(char){0}, 1, &the.fault),
                 TENON_ERR_INVALID);

    uint64_t bytes = 0;
    graph_cache(the.graph, TENON_TYPE_Q5_0, TENON_SHAPE(1, 32, 32), 0, 64);
    cr_assert_eq(the.backend->plan_state(the.device, &the.graph->states[0], &bytes, &the.fault), TENON_ERR_UNSUPPORTED);
    assert_cause_has("Q5_0");
}

Test(backend, describes_one_device_with_the_chosen_kernels)
{
    tenon_device_info info = {.size = sizeof info};
    setenv("TENON_CPU_ISA", "portable", 1);
    cr_assert_eq(the.backend->describe_device(&core, 0, &info, &the.fault), TENON_OK);
    cr_assert_str_eq(info.name, "cpu");
    cr_assert_eq(info.flags, TENON_DEVICE_HOST_POOL);
    cr_assert(info.memory_total > 0 && info.memory_free <= info.memory_total);
    cr_assert_not_null(strstr(info.description, "portable kernels"));
    cr_assert_eq(the.backend->describe_device(&core, 1, &info, &the.fault), TENON_ERR_NOT_FOUND);

    setenv("TENON_CPU_ISA", "sse9", 1);
    cr_assert_eq(the.backend->describe_device(&core, 0, &info, &the.fault), TENON_ERR_INVALID);
    assert_cause_has("sse9");
}
