#include "engine/drafts/head.h"

#include <string.h>

#include "engine/context.h"
#include "engine/drafts/best_token.h"
#include "engine/units.h"

tenon_status head_create(struct head *head, const tenon_context *context, tenon_fault *fault)
{
    const struct graph *graph = &context->model->network.graph;
    const struct capacity *capacity = &context->plan.capacity;
    const uint32_t rows = context->plan.passes[PASS_DRAFT].capacity.step_outputs;
    tenon_arena *arena = &head->arena;
    head->width = graph_output_width(graph, graph_find_output(graph, HIDDEN_OUTPUT));
    const uint64_t hidden_bytes = head->width * sizeof(float);
    head->step_hidden = tenon_arena_allocate(arena, capacity->step_outputs, hidden_bytes);
    head->latest_hidden = tenon_arena_allocate(arena, capacity->sequences, hidden_bytes);
    head->fed_hidden = tenon_arena_allocate(arena, rows, hidden_bytes);
    head->made_hidden = tenon_arena_allocate(arena, rows, hidden_bytes);
    head->logits = tenon_arena_allocate(arena, rows, context->plan.row_width * sizeof(float));
    head->tokens = tenon_arena_allocate(arena, rows, sizeof *head->tokens);
    head->positions = tenon_arena_allocate(arena, rows, MOST_POSITION_AXES * sizeof *head->positions);
    head->counting = tenon_arena_allocate(arena, rows + 1, sizeof *head->counting);
    head->indices = tenon_arena_allocate(arena, rows, sizeof *head->indices);
    head->lengths = tenon_arena_allocate(arena, rows, sizeof *head->lengths);
    head->no_slots = tenon_arena_allocate(arena, rows, sizeof *head->no_slots);
    head->page_tables = tenon_arena_allocate(arena, rows, MOST_CACHE_GROUPS * sizeof *head->page_tables);
    if (!head->step_hidden || !head->latest_hidden || !head->fed_hidden || !head->made_hidden || !head->logits ||
        !head->tokens || !head->positions || !head->counting || !head->indices || !head->lengths || !head->no_slots ||
        !head->page_tables)
        return tenon_fail_memory(fault, "the draft");
    for (uint32_t row = 0; row < rows; row++) {
        head->counting[row + 1] = row + 1;
        head->no_slots[row] = TENON_NOWHERE;
    }
    return TENON_OK;
}

void head_free(struct head *head)
{
    tenon_arena_free(&head->arena);
}

void head_keep_row(struct head *head, uint32_t sequence, uint32_t row)
{
    memcpy(head->latest_hidden + (size_t)sequence * head->width, head->step_hidden + (size_t)row * head->width,
           head->width * sizeof(float));
}

static void place_rows(const struct head *head, const tenon_context *context, struct job *const *jobs, uint32_t count,
                       uint32_t place)
{
    const struct graph_pass *pass = &context->model->network.graph.passes[PASS_DRAFT];
    for (uint32_t row = 0; row < count; row++) {
        const struct sequence *sequence = jobs[row]->sequence;
        const uint32_t moves = pass->writes_states ? place : 0;
        head->tokens[row] = jobs[row]->guesses.tokens[place];
        head->indices[row] = pass->writes_states ? sequence->length + place : sequence->length - 1;
        head->lengths[row] = head->indices[row] + 1;
        for (uint32_t axis = 0; axis < pass->position_axes; axis++)
            head->positions[row * pass->position_axes + axis] =
                (int32_t)(sequence_position(sequence, sequence->length) + moves);
        for (uint32_t group = 0; group < context->sequences.group_count; group++)
            head->page_tables[group * count + row] = sequence->tables[group].pages;
    }
}

/* Makes the guess at `place` for the first `count` jobs. */
static tenon_status guess_once(struct head *head, tenon_context *context, struct job *const *jobs, uint32_t count,
                               uint32_t place, tenon_fault *fault)
{
    const struct graph *graph = &context->model->network.graph;
    place_rows(head, context, jobs, count, place);
    const tenon_rows rows = {.size = sizeof rows, .count = count, .starts = head->counting, .indices = head->indices};
    const tenon_rows *row_sets[ROW_SET_COUNT] = {&rows, &rows};
    const tenon_step step = {.size = sizeof step,
                             .sequence_count = count,
                             .rows = row_sets,
                             .lengths = head->lengths,
                             .page_tables = head->page_tables,
                             .read_slots = head->no_slots,
                             .write_slots = head->counting};
    const struct logit_read reads[] = {
        {graph_find_pass_output(graph, PASS_DRAFT, LOGITS_OUTPUT), .row_count = count, .to = head->logits},
        {graph_find_pass_output(graph, PASS_DRAFT, HIDDEN_OUTPUT), .row_count = count, .to = head->made_hidden}};
    struct step_work work = {
        .pass = PASS_DRAFT,
        .step = &step,
        .inputs =
            {[INPUT_TOKENS] = head->tokens, [INPUT_POSITIONS] = head->positions, [INPUT_OUTPUT_ROWS] = head->counting},
        .reads = reads,
        .read_count = TENON_COUNT(reads)};
    work.inputs[graph_find_feed(graph, PASS_DRAFT, HIDDEN_OUTPUT)->input] = head->fed_hidden;
    TENON_TRY(context_run(context, &work, fault));

    const uint32_t width = context->plan.row_width;
    for (uint32_t row = 0; row < count; row++)
        jobs[row]->guesses.tokens[place + 1] = best_token(graph, head->logits + (size_t)row * width, width);
    memcpy(head->fed_hidden, head->made_hidden, (size_t)count * head->width * sizeof(float));
    return TENON_OK;
}

static tenon_status guess_all(struct head *head, tenon_context *context, struct job *const *jobs, uint32_t count,
                              tenon_fault *fault)
{
    for (uint32_t row = 0; row < count; row++)
        memcpy(head->fed_hidden + (size_t)row * head->width,
               head->latest_hidden + (size_t)jobs[row]->generation.totals.sequence * head->width,
               head->width * sizeof(float));
    for (uint32_t place = 0; place < jobs[0]->guesses.count; place++) {
        while (jobs[count - 1]->guesses.count <= place)
            count--;
        TENON_TRY(guess_once(head, context, jobs, count, place, fault));
    }
    return TENON_OK;
}

/* A draft that writes a cache borrows the pages of the model's coming step. */
tenon_status head_guess(struct head *head, tenon_context *context, struct job *const *jobs, uint32_t job_count,
                        tenon_fault *fault)
{
    struct sequences *sequences = &context->sequences;
    if (!context->model->network.graph.passes[PASS_DRAFT].writes_states)
        return guess_all(head, context, jobs, job_count, fault);
    for (uint32_t j = 0; j < job_count; j++)
        TENON_TRY(units_unshare(context, PASS_MODEL, sequences, jobs[j]->sequence, fault));
    for (uint32_t j = 0; j < job_count; j++)
        sequence_begin_step(sequences, jobs[j]->sequence, jobs[j]->guesses.count);
    const tenon_status status = guess_all(head, context, jobs, job_count, fault);
    for (uint32_t j = 0; j < job_count; j++)
        sequence_abandon_step(sequences, jobs[j]->sequence);
    return status;
}
