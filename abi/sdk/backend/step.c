#include "sdk/backend/step.h"

#include <inttypes.h>
#include <string.h>

#include "sdk/checked.h"
#include "sdk/fault.h"

static void note_states(tenon_flat_steps *steps, const tenon_node *node)
{
    for (uint32_t i = 0; i < node->input_count; i++) {
        if (node->inputs[i]->kind != TENON_OPERAND_STATE)
            continue;
        const tenon_state *state = steps->segment->states[node->inputs[i]->index];
        if (state->kind == TENON_STATE_CACHE)
            steps->page_tokens[state->group] = state->page_tokens;
        else
            steps->has_slots = 1;
    }
}

/* The offset is cut short only in a layout that is then refused. */
static uint32_t take_words(uint64_t *end, uint64_t count)
{
    const uint32_t offset = (uint32_t)*end;
    *end = tenon_sum(*end, count);
    return offset;
}

tenon_status tenon_flat_steps_init(tenon_flat_steps *steps, const tenon_segment *segment, tenon_fault *fault)
{
    *steps = (tenon_flat_steps){.segment = segment};
    if (segment->row_set_count > TENON_MOST_ROW_SETS || segment->group_count > TENON_MOST_CACHE_GROUPS)
        return tenon_fail(fault, TENON_ERR_LIMIT, "run the model on the CPU",
                          "the graph has %u sets of rows and %u groups of caches, and the limits are %d and %d",
                          segment->row_set_count, segment->group_count, TENON_MOST_ROW_SETS, TENON_MOST_CACHE_GROUPS);
    for (uint32_t i = 0; i < segment->node_count; i++)
        note_states(steps, segment->nodes[i]);

    tenon_step_layout *at = &steps->at;
    const uint64_t sequences = segment->max_sequences;
    uint64_t end = 0;
    at->sequence_count = take_words(&end, 1);
    for (uint32_t set = 0; set < segment->row_set_count; set++)
        at->rows[set].count = take_words(&end, 1);
    for (uint32_t set = 0; set < segment->row_set_count; set++) {
        at->rows[set].starts = take_words(&end, sequences + 1);
        at->rows[set].indices = take_words(&end, segment->max_rows[set]);
        at->rows[set].sequences = take_words(&end, segment->max_rows[set]);
        at->rows[set].ends = take_words(&end, segment->max_rows[set]);
    }
    at->lengths = take_words(&end, sequences);
    at->read_slots = take_words(&end, sequences);
    at->write_slots = take_words(&end, sequences);
    at->row_slots = take_words(&end, steps->has_slots ? segment->max_rows[TENON_ROWS_TOKENS] : 0);
    for (uint32_t group = 0; group < segment->group_count; group++)
        at->page_tables[group] = take_words(&end, sequences);
    at->pages = take_words(&end, 0);
    for (uint32_t group = 0; group < segment->group_count; group++) {
        if (steps->page_tokens[group] > 0)
            take_words(&end, sequences * tenon_divide_up(segment->max_length, steps->page_tokens[group]));
    }
    at->end = (uint32_t)end;
    if (end > INT32_MAX)
        return tenon_fail(fault, TENON_ERR_LIMIT, "use a shorter context or fewer sequences",
                          "the page tables of %u sequences of %u tokens are too large to address",
                          segment->max_sequences, segment->max_length);
    return TENON_OK;
}

static void copy_words(uint32_t *to, const uint32_t *from, uint64_t count)
{
    if (count > 0)
        memcpy(to, from, count * sizeof *to);
}

static void flatten_rows(const struct tenon_rows_layout *at, const tenon_rows *rows, uint32_t sequence_count,
                         uint32_t *words)
{
    words[at->count] = rows->count;
    copy_words(words + at->starts, rows->starts, (uint64_t)sequence_count + 1);
    copy_words(words + at->indices, rows->indices, rows->count);
    for (uint32_t row = 0; row < rows->count; row++)
        words[at->ends + row] = rows->ends ? rows->ends[row] : rows->indices[row] + 1;
    for (uint32_t sequence = 0; sequence < sequence_count; sequence++) {
        for (uint32_t row = rows->starts[sequence]; row < rows->starts[sequence + 1]; row++)
            words[at->sequences + row] = sequence;
    }
}

uint32_t tenon_flatten_step(const tenon_flat_steps *steps, const tenon_step *step, uint32_t *words)
{
    const tenon_step_layout *at = &steps->at;
    const uint32_t sequences = step->sequence_count;
    words[at->sequence_count] = sequences;
    for (uint32_t set = 0; set < steps->segment->row_set_count; set++)
        flatten_rows(&at->rows[set], step->rows[set], sequences, words);
    copy_words(words + at->lengths, step->lengths, sequences);
    if (steps->has_slots) {
        copy_words(words + at->read_slots, step->read_slots, sequences);
        copy_words(words + at->write_slots, step->write_slots, sequences);
        for (uint32_t row = 0; row < step->rows[TENON_ROWS_TOKENS]->count; row++)
            words[at->row_slots + row] = step->row_slots ? step->row_slots[row] : TENON_NOWHERE;
    }

    uint32_t end = at->pages;
    for (uint32_t group = 0; group < steps->segment->group_count; group++) {
        for (uint32_t s = 0; s < sequences && steps->page_tokens[group] > 0; s++) {
            const uint32_t pages = (uint32_t)tenon_divide_up(step->lengths[s], steps->page_tokens[group]);
            words[at->page_tables[group] + s] = end;
            copy_words(words + end, step->page_tables[group * sequences + s], pages);
            end += pages;
        }
    }
    return end;
}

tenon_status tenon_check_step(const tenon_segment *segment, const tenon_step *step, tenon_fault *fault)
{
    const char *remedy = "compile the segment for larger steps";
    if (step->sequence_count > segment->max_sequences)
        return tenon_fail(fault, TENON_ERR_LIMIT, remedy, "a step has %u sequences, and its program takes %u",
                          step->sequence_count, segment->max_sequences);
    for (uint32_t set = 0; set < segment->row_set_count; set++) {
        if (step->rows[set]->count > segment->max_rows[set])
            return tenon_fail(fault, TENON_ERR_LIMIT, remedy, "a step has %u rows, and its program takes %u",
                              step->rows[set]->count, segment->max_rows[set]);
    }
    for (uint32_t sequence = 0; sequence < step->sequence_count; sequence++) {
        if (step->lengths[sequence] > segment->max_length)
            return tenon_fail(fault, TENON_ERR_LIMIT, remedy, "a sequence has %u tokens, and its program takes %u",
                              step->lengths[sequence], segment->max_length);
    }
    return TENON_OK;
}

tenon_status tenon_fail_stray_id(tenon_fault *fault, const tenon_node *node, int64_t id, uint64_t bound)
{
    tenon_fault_set(fault, TENON_ERR_INVALID, "check the ids that were given to the model",
                    "%s was given the id %" PRId64 ", which is not among the %" PRIu64 " that it has", node->op, id,
                    bound);
    if (node->scope && *node->scope)
        tenon_fault_locate(fault, "%s", node->scope);
    return TENON_ERR_INVALID;
}
