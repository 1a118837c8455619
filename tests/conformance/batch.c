#include "conformance/batch.h"

#include <math.h>

#include "sdk/checked.h"
#include "support/random.h"

struct draft {
    tenon_arena *arena;
    const struct graph *graph;
    uint32_t step;
    struct batch *batch;
};

uint64_t value_row_bytes(const struct value *value)
{
    return tenon_shape_elements(&value->operand->shape) * sizeof(float);
}

uint64_t batch_bytes(const struct batch *batch, const struct value *value)
{
    return batch->step.rows[value->operand->rows]->count * value_row_bytes(value);
}

static bool is_wanted(enum wanted wanted, uint32_t index, uint32_t length)
{
    const bool is_scattered = index % 7 == 1 && index % 100 < 50;
    return wanted == WANT_ALL || (wanted == WANT_SOME && is_scattered) || (wanted != WANT_NONE && index + 1 == length);
}

/* Of every 60 tokens, 45 are one span and 9 another. A step cuts them short. */
static uint32_t span_end(uint32_t index, uint32_t length)
{
    const uint32_t place = index % 60;
    if (place < 2 || place >= 56)
        return index + 1;
    return (uint32_t)tenon_min(index - place + (place < 47 ? 47 : 56), length);
}

static const tenon_rows *make_rows(const struct draft *draft, uint32_t row_set)
{
    const struct scenario *scenario = draft->graph->scenario;
    const tenon_step *step = &draft->batch->step;
    uint32_t *starts = take_memory(draft->arena, step->sequence_count + 1, sizeof *starts);
    uint32_t *indices = take_memory(draft->arena, scenario_most_rows(scenario), sizeof *indices);
    uint32_t *ends = take_memory(draft->arena, scenario_most_rows(scenario), sizeof *ends);

    uint32_t count = 0;
    for (uint32_t s = 0; s < step->sequence_count; s++) {
        const uint32_t sequence = draft->batch->sequences[s];
        const enum wanted wanted =
            row_set == TENON_ROWS_TOKENS ? WANT_ALL : scenario->steps[draft->step].wanted[sequence];
        for (uint32_t index = scenario_length(scenario, sequence, draft->step); index < step->lengths[s]; index++) {
            if (!is_wanted(wanted, index, step->lengths[s]))
                continue;
            ends[count] = span_end(index, step->lengths[s]);
            indices[count++] = index;
        }
        starts[s + 1] = count;
    }

    tenon_rows *rows = take_memory(draft->arena, 1, sizeof *rows);
    *rows = (tenon_rows){.size = sizeof *rows, .count = count, .starts = starts, .indices = indices};
    rows->ends = draft->graph->has_spans ? ends : NULL;
    return rows;
}

/* The sequences' pages are interleaved, and run backwards. Those that the window has left are gone. */
static const uint32_t *make_page_table(const struct draft *draft, const tenon_state *cache, uint32_t s)
{
    const uint32_t sequence = draft->batch->sequences[s];
    const uint32_t first_new = scenario_length(draft->graph->scenario, sequence, draft->step);
    const uint32_t first_kept = cache->window && first_new >= cache->window ? first_new - cache->window + 1 : 0;
    const uint64_t count = tenon_divide_up(draft->batch->step.lengths[s], cache->page_tokens);

    uint32_t *pages = take_memory(draft->arena, count, sizeof *pages);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t owner = i * cache->page_tokens < draft->graph->scenario->inherited[sequence] ? 0 : sequence;
        pages[i] =
            i < first_kept / cache->page_tokens ? TENON_NOWHERE : cache->unit_count - 1 - (i * SEQUENCE_COUNT + owner);
    }
    return pages;
}

static void make_page_tables(const struct draft *draft)
{
    const struct graph *graph = draft->graph;
    const uint32_t count = draft->batch->step.sequence_count;
    const uint32_t **tables = take_memory(draft->arena, (uint64_t)graph->state_count * count, sizeof *tables);
    for (uint32_t group = 0; group < graph->state_count; group++) {
        for (uint32_t s = 0; s < count && graph->states[group].kind == TENON_STATE_CACHE; s++)
            tables[group * count + s] = make_page_table(draft, &graph->states[group], s);
    }
    draft->batch->step.page_tables = tables;
}

static bool takes_part(const struct draft *draft, uint32_t sequence, uint32_t only)
{
    const struct scenario *scenario = draft->graph->scenario;
    if (scenario->steps[draft->step].tokens[sequence] == 0)
        return false;
    return only == EVERY_SEQUENCE || only == sequence || (sequence == 0 && scenario->inherited[only] > 0);
}

/* Each sequence goes to and fro between two slots. */
static void choose_sequences(const struct draft *draft, uint32_t only)
{
    const struct scenario *scenario = draft->graph->scenario;
    uint32_t *lengths = take_memory(draft->arena, SEQUENCE_COUNT, sizeof *lengths);
    uint32_t *read_slots = take_memory(draft->arena, SEQUENCE_COUNT, sizeof *read_slots);
    uint32_t *write_slots = take_memory(draft->arena, SEQUENCE_COUNT, sizeof *write_slots);
    tenon_step *step = &draft->batch->step;
    *step =
        (tenon_step){.size = sizeof *step, .lengths = lengths, .read_slots = read_slots, .write_slots = write_slots};

    for (uint32_t sequence = 0; sequence < SEQUENCE_COUNT; sequence++) {
        if (!takes_part(draft, sequence, only))
            continue;
        uint32_t visits = 0;
        for (uint32_t before = 0; before < draft->step; before++)
            visits += scenario->steps[before].tokens[sequence] > 0;

        const uint32_t s = step->sequence_count++;
        draft->batch->sequences[s] = sequence;
        lengths[s] = scenario_length(scenario, sequence, draft->step + 1);
        const uint32_t first_slot = scenario->inherited[sequence] > 0 ? 0 : TENON_NOWHERE;
        read_slots[s] = visits == 0 ? first_slot : 2 * sequence + (visits + 1) % 2;
        write_slots[s] = 2 * sequence + visits % 2;
    }
}

/* The state is kept after each sequence's rows 0, 1, 3 and 66, be that the last or not. */
static void make_row_slots(const struct draft *draft)
{
    static const uint32_t kept_rows[MOST_KEPT_ROWS] = {0, 1, 3, 66};
    tenon_step *step = &draft->batch->step;
    const tenon_rows *rows = step->rows[TENON_ROWS_TOKENS];
    uint32_t *slots = take_memory(draft->arena, rows->count, sizeof *slots);
    for (uint32_t row = 0; row < rows->count; row++)
        slots[row] = TENON_NOWHERE;
    for (uint32_t s = 0; s < step->sequence_count; s++) {
        const uint32_t first_slot = 2 * SEQUENCE_COUNT + draft->batch->sequences[s] * MOST_KEPT_ROWS;
        for (uint32_t i = 0; i < MOST_KEPT_ROWS && rows->starts[s] + kept_rows[i] < rows->starts[s + 1]; i++)
            slots[rows->starts[s] + kept_rows[i]] = first_slot + i;
    }
    step->row_slots = slots;
}

static uint32_t list_written_slots(const struct batch *batch, uint32_t s, uint32_t slots[MOST_KEPT_ROWS + 1])
{
    const tenon_step *step = &batch->step;
    const uint32_t *starts = step->rows[TENON_ROWS_TOKENS]->starts;
    uint32_t count = 0;
    for (uint32_t row = starts[s]; step->row_slots && row < starts[s + 1]; row++) {
        if (step->row_slots[row] != TENON_NOWHERE)
            slots[count++] = step->row_slots[row];
    }
    slots[count++] = step->write_slots[s];
    return count;
}

bool batch_written_entry(const struct batch *batch, const tenon_state *state, uint32_t s, uint32_t n, uint64_t *entry)
{
    if (state->kind == TENON_STATE_RECURRENT) {
        uint32_t slots[MOST_KEPT_ROWS + 1];
        if (n >= list_written_slots(batch, s, slots))
            return false;
        *entry = slots[n];
        return true;
    }
    const tenon_rows *rows = batch->step.rows[TENON_ROWS_TOKENS];
    if (n >= rows->starts[s + 1] - rows->starts[s])
        return false;
    const uint32_t index = rows->indices[rows->starts[s] + n];
    const uint32_t *pages = batch->step.page_tables[state->group * batch->step.sequence_count + s];
    *entry = (uint64_t)pages[index / state->page_tokens] * state->page_tokens + index % state->page_tokens;
    return true;
}

static float draw_float(uint64_t *seed, const struct value *value, size_t place)
{
    static const float ties[] = {-INFINITY, -1, 0, 0, 2, 2, 3, INFINITY};
    const float unit = random_signed(seed);
    switch (value->filling) {
    case FILL_BYTES: /* each 16 hold the largest */
        return value->spread * (place % 16 == 5 ? copysignf(1, unit) : rintf(unit * 127) / 127);
    case FILL_NEGATIVE:
        return -value->spread * fabsf(unit);
    case FILL_FRACTIONS:
        return value->spread * fabsf(unit);
    case FILL_EXTREME:
        return copysignf(exp2f(fabsf(random_signed(seed)) * (log2f(value->spread) + 30) - 30), unit);
    case FILL_TIES:
        return ties[random_below(seed, TENON_COUNT(ties))];
    case FILL_NAN:
        return NAN;
    default:
        return value->spread * unit;
    }
}

static void draw_row(const struct draft *draft, const struct value *value, uint32_t s, uint32_t index, void *row)
{
    const tenon_rows *tokens = draft->batch->step.rows[TENON_ROWS_TOKENS];
    const uint64_t token = (uint64_t)index * SEQUENCE_COUNT + draft->batch->sequences[s];
    uint64_t seed = draft->graph->seed ^ (token * MOST_OPERANDS + value->operand->index);
    const uint32_t place = index - tokens->indices[tokens->starts[s]];
    float *floats = row;
    int32_t *ids = row;

    const size_t count = tenon_shape_elements(&value->operand->shape);
    for (size_t i = 0; i < count; i++) {
        if (value->filling == FILL_OUTPUT_ROWS)
            ids[i] = (int32_t)(tokens->starts[s] + place - 3 * i % (place + 1));
        else if (value->filling == FILL_IDS)
            ids[i] = (int32_t)random_below(&seed, (uint32_t)value->spread);
        else
            floats[i] = draw_float(&seed, value, i);
    }
}

static const void *draw_import(const struct draft *draft, const struct value *value)
{
    const struct batch *batch = draft->batch;
    const tenon_rows *rows = batch->step.rows[value->operand->rows];
    const uint64_t bytes = batch_bytes(batch, value);
    char *data = take_memory(draft->arena, bytes, 1);
    for (uint32_t s = 0; s < batch->step.sequence_count; s++) {
        for (uint32_t row = rows->starts[s]; row < rows->starts[s + 1]; row++)
            draw_row(draft, value, s, rows->indices[row], data + row * value_row_bytes(value));
    }

    if (batch->must_fail && value->operand->type->id == TENON_TYPE_I32)
        ((int32_t *)(void *)(data + bytes))[-1] = draft->graph->stray_id;
    return data;
}

const struct batch *batch_make(tenon_arena *arena, const struct graph *graph, uint32_t step, uint32_t only)
{
    struct batch *batch = take_memory(arena, 1, sizeof *batch);
    const struct draft draft = {arena, graph, step, batch};
    batch->must_fail = graph->stray_id != 0 && step == 0;
    choose_sequences(&draft, only);
    if (batch->step.sequence_count == 0)
        return NULL;

    const tenon_rows **rows = take_memory(arena, ROW_SET_COUNT, sizeof *rows);
    for (uint32_t row_set = 0; row_set < ROW_SET_COUNT; row_set++)
        rows[row_set] = make_rows(&draft, row_set);
    batch->step.rows = rows;
    make_page_tables(&draft);
    if (graph->scenario->keeps_rows)
        make_row_slots(&draft);

    for (uint32_t i = 0; i < graph->value_count; i++) {
        if (graph->values[i].imported)
            batch->imports[i] = draw_import(&draft, &graph->values[i]);
    }
    return batch;
}
