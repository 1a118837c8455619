#include "state/sequences.h"

#include <string.h>

#include <tenon/plugin/step.h>

#include "state/image_ids.h"

static struct page_table *make_tables(struct sequences *sequences, uint32_t length, bool for_checkpoint)
{
    struct page_table *tables = tenon_arena_allocate(&sequences->arena, sequences->group_count, sizeof *tables);
    for (uint32_t g = 0; tables && g < sequences->group_count; g++) {
        const bool has_pages = !for_checkpoint || sequences->groups[g].sheds_pages;
        if (has_pages && !page_table_init(&tables[g], length, &sequences->arena))
            return NULL;
    }
    return tables;
}

static bool init_sequence(struct sequences *sequences, struct sequence *sequence, uint32_t length)
{
    tenon_arena *arena = &sequences->arena;
    sequence->slot = TENON_NOWHERE;
    sequence->next_slot = TENON_NOWHERE;
    sequence->tokens = tenon_arena_allocate(arena, length, sizeof *sequence->tokens);
    sequence->tables = make_tables(sequences, length, false);
    sequence->checkpoints = tenon_arena_allocate(arena, sequences->most_checkpoints, sizeof *sequence->checkpoints);
    sequence->guess_slots = tenon_arena_allocate(arena, sequences->most_guesses, sizeof *sequence->guess_slots);
    bool made = sequence->guess_slots && sequence->tokens && sequence->tables && sequence->checkpoints;
    for (uint32_t c = 0; made && c < sequences->most_checkpoints; c++) {
        sequence->checkpoints[c].tables = make_tables(sequences, length, true);
        made = sequence->checkpoints[c].tables != NULL;
    }
    return made;
}

tenon_status sequences_create(struct sequences *sequences, const struct capacity *capacity,
                              const struct state_kinds *kinds, tenon_fault *fault)
{
    tenon_arena *arena = &sequences->arena;
    sequences->count = capacity->sequences;
    sequences->group_count = kinds->group_count;
    sequences->most_guesses = capacity->draft_tokens;
    sequences->recurrent = kinds->recurrent;
    sequences->list = tenon_arena_allocate(arena, capacity->sequences, sizeof *sequences->list);
    sequences->groups = tenon_arena_allocate(arena, kinds->group_count, sizeof *sequences->groups);
    if (!sequences->list || !sequences->groups)
        return tenon_fail_memory(fault, "the sequences");

    sequences->forgets = kinds->recurrent;
    for (uint32_t g = 0; g < kinds->group_count; g++) {
        struct cache_group *group = &sequences->groups[g];
        group->window = kinds->windows[g];
        group->sheds_pages = capacity_sheds_pages(capacity, group->window);
        sequences->forgets |= group->window > 0;
        TENON_TRY(pool_init(&group->pool, capacity_pages(capacity, group->window), arena, fault));
    }
    sequences->most_checkpoints = sequences->forgets ? capacity->checkpoints : 0;
    for (uint32_t s = 0; s < capacity->sequences; s++) {
        if (!init_sequence(sequences, &sequences->list[s], capacity->length))
            return tenon_fail_memory(fault, "the sequences");
    }
    return pool_init(&sequences->slots, capacity_slots(capacity), arena, fault);
}

void sequences_free(struct sequences *sequences)
{
    tenon_arena_free(&sequences->arena);
}

tenon_status sequence_unshare(struct sequences *sequences, struct sequence *sequence, const struct page_copier *copier,
                              tenon_fault *fault)
{
    if (sequence->length % PAGE_TOKENS == 0)
        return TENON_OK;
    for (uint32_t g = 0; g < sequences->group_count; g++) {
        struct page_table *table = &sequence->tables[g];
        struct pool *pool = &sequences->groups[g].pool;
        uint32_t *last = &table->pages[table->end - 1];
        if (!table->may_append && pool_is_shared(pool, *last)) {
            uint32_t own = pool_take(pool);
            const tenon_status status = copier->copy(copier->user, g, own, *last, fault);
            if (status != TENON_OK) {
                pool_return(pool, &own);
                return status;
            }
            pool_return(pool, last);
            *last = own;
        }
        table->may_append = true;
    }
    return TENON_OK;
}

/* Pages behind the window go only now, so that the previous step can still be undone until then. */
void sequence_begin_step(struct sequences *sequences, struct sequence *sequence, uint32_t count)
{
    for (uint32_t g = 0; g < sequences->group_count; g++) {
        page_table_shed(&sequence->tables[g], sequence->length, &sequences->groups[g]);
        page_table_extend(&sequence->tables[g], sequence->length + count, &sequences->groups[g]);
    }
    sequence->next_slot = pool_take(&sequences->slots);
    for (uint32_t i = 0; i < sequence->guess_count; i++)
        sequence->guess_slots[i] = pool_take(&sequences->slots);
}

void sequence_begin_leap(struct sequences *sequences, struct sequence *sequence, uint32_t count)
{
    const uint32_t end = sequence->length + count;
    for (uint32_t g = 0; g < sequences->group_count; g++) {
        struct page_table *table = &sequence->tables[g];
        page_table_shed(table, end, &sequences->groups[g]);
        page_table_extend(table, end, &sequences->groups[g]);
        const uint32_t first_restored = first_visible_token(end, sequences->groups[g].window);
        if (first_restored > sequence->length)
            table->intact_from = first_restored;
    }
    sequence->next_slot = pool_take(&sequences->slots);
}

void sequence_commit_step(struct sequences *sequences, struct sequence *sequence, const void *tokens, uint32_t count)
{
    memcpy(sequence->tokens + sequence->length, tokens, count * sizeof *sequence->tokens);
    sequence->position_lag += position_lag(sequence->tokens + sequence->length, count);
    sequence->length += count;
    sequence->last_used = ++sequences->clock;
    pool_return(&sequences->slots, &sequence->slot);
    sequence->slot = sequence->next_slot;
    sequence->next_slot = TENON_NOWHERE;
}

static void forget_guesses(struct sequences *sequences, struct sequence *sequence)
{
    for (; sequence->guess_count > 0; sequence->guess_count--)
        pool_return(&sequences->slots, &sequence->guess_slots[sequence->guess_count - 1]);
}

void sequence_keep_guesses(struct sequences *sequences, struct sequence *sequence, uint32_t kept)
{
    if (kept < sequence->guess_count) {
        pool_return(&sequences->slots, &sequence->slot);
        sequence->slot = pool_share(&sequences->slots, sequence->guess_slots[kept]);
        sequence->length -= sequence->guess_count - kept;
        for (uint32_t g = 0; g < sequences->group_count; g++) {
            page_table_cut(&sequence->tables[g], sequence->length, &sequences->groups[g]);
            sequence->tables[g].may_append = true; /* it has just done so, and nobody has seen what it undoes */
        }
    }
    forget_guesses(sequences, sequence);
}

void sequence_abandon_step(struct sequences *sequences, struct sequence *sequence)
{
    forget_guesses(sequences, sequence);
    pool_return(&sequences->slots, &sequence->next_slot);
    for (uint32_t g = 0; g < sequences->group_count; g++)
        page_table_cut(&sequence->tables[g], sequence->length, &sequences->groups[g]);
}
