#include "engine/batch.h"

#include "sdk/checked.h"
#include "state/image_ids.h"

static void *take_room(struct batch *batch, uint64_t count, uint64_t item_bytes, bool *failed)
{
    void *room = tenon_arena_allocate(&batch->arena, count, item_bytes);
    *failed = *failed || !room;
    return room;
}

tenon_status batch_create(struct batch *batch, const struct graph *graph, const struct plan *plan, enum pass pass,
                          struct sequences *sequences, tenon_fault *fault)
{
    const struct capacity *capacity = &plan->passes[pass].capacity;
    batch->capacity = capacity;
    batch->sequences = sequences;
    batch->position_axes = graph->passes[pass].position_axes;
    batch_choose_output(batch, graph,
                        pass == PASS_MODEL ? plan->output : graph_find_pass_output(graph, pass, LOGITS_OUTPUT));

    const uint64_t members = capacity_step_sequences(capacity);
    bool failed = false;
    for (uint32_t set = 0; set < ROW_SET_COUNT; set++) {
        batch->starts[set] = take_room(batch, members + 1, sizeof(uint32_t), &failed);
        batch->indices[set] = take_room(batch, capacity->step_tokens, sizeof(uint32_t), &failed);
        batch->rows[set] =
            (tenon_rows){.size = sizeof(tenon_rows), .starts = batch->starts[set], .indices = batch->indices[set]};
        batch->row_sets[set] = &batch->rows[set];
    }
    for (uint32_t input = 0; input < FIRST_FEED; input++) {
        batch->inputs[input] = take_room(batch, capacity->step_tokens, MOST_POSITION_AXES * sizeof(int32_t), &failed);
        batch->work.inputs[input] = batch->inputs[input];
    }
    batch->ids = take_room(batch, capacity->step_tokens, sizeof *batch->ids, &failed);
    batch->lengths = take_room(batch, members, sizeof *batch->lengths, &failed);
    batch->read_slots = take_room(batch, members, sizeof *batch->read_slots, &failed);
    batch->write_slots = take_room(batch, members, sizeof *batch->write_slots, &failed);
    batch->row_slots = take_room(batch, capacity->step_tokens, sizeof *batch->row_slots, &failed);
    batch->page_tables = take_room(batch, members * sequences->group_count, sizeof *batch->page_tables, &failed);
    batch->reads = take_room(batch, members + 1, sizeof *batch->reads, &failed);
    batch->members = take_room(batch, members, sizeof *batch->members, &failed);

    batch->step = (tenon_step){.size = sizeof batch->step,
                               .rows = batch->row_sets,
                               .lengths = batch->lengths,
                               .page_tables = batch->page_tables,
                               .read_slots = batch->read_slots,
                               .write_slots = batch->write_slots};
    batch->work.pass = pass;
    batch->work.step = &batch->step;
    batch->work.reads = batch->reads;
    return failed ? tenon_fail_memory(fault, "a batch") : TENON_OK;
}

void batch_free(struct batch *batch)
{
    tenon_arena_free(&batch->arena);
}

void batch_choose_output(struct batch *batch, const struct graph *graph, uint32_t output)
{
    batch->output = output;
    batch->row_width = graph_output_width(graph, output);
}

static void add_token(struct batch *batch, int32_t token, uint32_t index, uint32_t position, bool wants_logits)
{
    const uint32_t row = batch->rows[TENON_ROWS_TOKENS].count++;
    batch->indices[TENON_ROWS_TOKENS][row] = index;
    batch->row_slots[row] = TENON_NOWHERE;
    batch->ids[row] = token;
    batch->inputs[INPUT_TOKENS][row] = is_image_id(token) ? 0 : token;
    for (uint32_t axis = 0; axis < batch->position_axes; axis++)
        batch->inputs[INPUT_POSITIONS][row * batch->position_axes + axis] = (int32_t)position;
    if (wants_logits) {
        const uint32_t output = batch->rows[TENON_ROWS_OUTPUTS].count++;
        batch->indices[TENON_ROWS_OUTPUTS][output] = index;
        batch->inputs[INPUT_OUTPUT_ROWS][output] = (int32_t)row;
    }
}

/* For the sequence that was added last. */
static void mark_guesses(struct batch *batch, const struct sequence *sequence)
{
    const uint32_t first_row = batch->rows[TENON_ROWS_TOKENS].count - 1 - sequence->guess_count;
    for (uint32_t i = 0; i < sequence->guess_count; i++) {
        batch->row_slots[first_row + i] = sequence->guess_slots[i];
        batch->step.row_slots = batch->row_slots;
    }
}

static void add_run(struct batch *batch, tenon_run *run)
{
    const uint32_t first_output = batch->rows[TENON_ROWS_OUTPUTS].count;
    const uint32_t token_room = batch->capacity->step_tokens - batch->rows[TENON_ROWS_TOKENS].count;
    const uint32_t silent = run->token_count - run->logit_rows;
    const uint32_t wanted = (uint32_t)tenon_min(run->logit_rows, batch->capacity->step_outputs - first_output);
    const uint32_t count = (uint32_t)tenon_min(token_room, silent + wanted);
    if (count == 0)
        return;

    struct sequence *sequence = &batch->sequences->list[run->sequence];
    const uint32_t position = sequence_position(sequence, sequence->length);
    sequence_begin_step(batch->sequences, sequence, count);
    for (uint32_t i = 0; i < count; i++)
        add_token(batch, run->tokens[i], sequence->length + i, position + i, i >= silent);
    mark_guesses(batch, sequence);

    const uint32_t member = batch->step.sequence_count++;
    batch->members[member] = sequence;
    batch->lengths[member] = sequence->length + count;
    batch->read_slots[member] = sequence->slot;
    batch->write_slots[member] = sequence->next_slot;
    for (uint32_t set = 0; set < ROW_SET_COUNT; set++)
        batch->starts[set][member + 1] = batch->rows[set].count;

    run->tokens += count;
    run->token_count -= count;
    if (count > silent) {
        const uint32_t outputs = count - silent;
        batch->reads[batch->work.read_count++] = (struct logit_read){
            .output = batch->output, .first_row = first_output, .row_count = outputs, .to = run->logits};
        run->logits += (size_t)outputs * batch->row_width;
        run->logit_rows -= outputs;
    }
}

bool batch_fill(struct batch *batch, tenon_run *runs, uint32_t run_count)
{
    batch->step.sequence_count = 0;
    batch->step.row_slots = NULL;
    batch->work.read_count = 0;
    for (uint32_t set = 0; set < ROW_SET_COUNT; set++)
        batch->rows[set].count = 0;
    for (uint32_t r = 0; r < run_count; r++)
        add_run(batch, &runs[r]);
    const uint32_t outputs = batch->rows[TENON_ROWS_OUTPUTS].count;
    if (batch->extra_rows && outputs > 0)
        batch->reads[batch->work.read_count++] =
            (struct logit_read){.output = batch->extra_output, .row_count = outputs, .to = batch->extra_rows};

    const uint32_t members = batch->step.sequence_count;
    for (uint32_t group = 0; group < batch->sequences->group_count; group++) {
        for (uint32_t member = 0; member < members; member++)
            batch->page_tables[group * members + member] = batch->members[member]->tables[group].pages;
    }
    return members > 0;
}

void batch_commit(struct batch *batch)
{
    const uint32_t *starts = batch->starts[TENON_ROWS_TOKENS];
    for (uint32_t member = 0; member < batch->step.sequence_count; member++)
        sequence_commit_step(batch->sequences, batch->members[member], batch->ids + starts[member],
                             starts[member + 1] - starts[member]);
}

void batch_abandon(struct batch *batch)
{
    for (uint32_t member = 0; member < batch->step.sequence_count; member++)
        sequence_abandon_step(batch->sequences, batch->members[member]);
}
