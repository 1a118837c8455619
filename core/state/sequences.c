#include "state/sequences.h"

#include <string.h>

#include <tenon/plugin/step.h>

#include "sdk/checked.h"

static uint32_t pages_for(uint32_t length)
{
    return (uint32_t)tenon_divide_up(length, PAGE_TOKENS);
}

/* The earliest page that the token at `index` attends to. */
static uint32_t first_visible_page(uint32_t index, uint32_t window)
{
    return window == 0 || index < window ? 0 : (index - window + 1) / PAGE_TOKENS;
}

static bool init_sequence(struct sequences *sequences, struct sequence *sequence, uint32_t length)
{
    tenon_arena *arena = &sequences->arena;
    sequence->slot = TENON_NOWHERE;
    sequence->next_slot = TENON_NOWHERE;
    sequence->tokens = tenon_arena_allocate(arena, length, sizeof *sequence->tokens);
    sequence->tables = tenon_arena_allocate(arena, sequences->kinds.group_count, sizeof *sequence->tables);
    if (!sequence->tokens || !sequence->tables)
        return false;
    for (uint32_t group = 0; group < sequences->kinds.group_count; group++) {
        uint32_t *pages = tenon_arena_allocate(arena, pages_for(length), sizeof *pages);
        if (!pages)
            return false;
        for (uint32_t i = 0; i < pages_for(length); i++)
            pages[i] = TENON_NOWHERE;
        sequence->tables[group].pages = pages;
    }
    return true;
}

tenon_status sequences_create(struct sequences *sequences, const struct capacity *capacity,
                              const struct state_kinds *kinds, tenon_fault *fault)
{
    tenon_arena *arena = &sequences->arena;
    sequences->kinds = *kinds;
    sequences->list = tenon_arena_allocate(arena, capacity->sequences, sizeof *sequences->list);
    sequences->page_pools = tenon_arena_allocate(arena, kinds->group_count, sizeof *sequences->page_pools);
    bool made = sequences->list && sequences->page_pools;
    for (uint32_t s = 0; made && s < capacity->sequences; s++)
        made = init_sequence(sequences, &sequences->list[s], capacity->length);
    if (!made)
        return tenon_fail_memory(fault, "the sequences");
    for (uint32_t group = 0; group < kinds->group_count; group++)
        TENON_TRY(
            pool_init(&sequences->page_pools[group], capacity_pages(capacity, kinds->windows[group]), arena, fault));
    return pool_init(&sequences->slots, capacity_slots(capacity), arena, fault);
}

void sequences_free(struct sequences *sequences)
{
    tenon_arena_free(&sequences->arena);
}

/* Pages behind the window go only now, so that the previous step can still be undone until then. */
void sequence_begin_step(struct sequences *sequences, struct sequence *sequence, uint32_t count)
{
    for (uint32_t group = 0; group < sequences->kinds.group_count; group++) {
        struct page_table *table = &sequence->tables[group];
        struct pool *pool = &sequences->page_pools[group];
        while (table->first < first_visible_page(sequence->length, sequences->kinds.windows[group]))
            pool_return(pool, &table->pages[table->first++]);
        while (table->end < pages_for(sequence->length + count))
            table->pages[table->end++] = pool_take(pool);
    }
    sequence->next_slot = pool_take(&sequences->slots);
}

void sequence_commit_step(struct sequences *sequences, struct sequence *sequence, const int32_t *tokens, uint32_t count)
{
    memcpy(sequence->tokens + sequence->length, tokens, count * sizeof *tokens);
    sequence->length += count;
    pool_return(&sequences->slots, &sequence->slot);
    sequence->slot = sequence->next_slot;
    sequence->next_slot = TENON_NOWHERE;
}

void sequence_abandon_step(struct sequences *sequences, struct sequence *sequence)
{
    pool_return(&sequences->slots, &sequence->next_slot);
    sequence_truncate(sequences, sequence, sequence->length);
}

uint32_t sequence_reachable_length(const struct sequences *sequences, const struct sequence *sequence, uint32_t length)
{
    if (length >= sequence->length)
        return sequence->length;
    if (sequences->kinds.recurrent)
        return 0;
    for (uint32_t group = 0; group < sequences->kinds.group_count; group++) {
        if (sequence->tables[group].first > first_visible_page(length, sequences->kinds.windows[group]))
            return 0;
    }
    return length;
}

void sequence_truncate(struct sequences *sequences, struct sequence *sequence, uint32_t length)
{
    sequence->length = sequence_reachable_length(sequences, sequence, length);
    for (uint32_t group = 0; group < sequences->kinds.group_count; group++) {
        struct page_table *table = &sequence->tables[group];
        while (table->end > pages_for(sequence->length))
            pool_return(&sequences->page_pools[group], &table->pages[--table->end]);
        table->first = (uint32_t)tenon_min(table->first, table->end);
    }
    if (sequence->length == 0)
        pool_return(&sequences->slots, &sequence->slot);
}
