#include "state/page_table.h"

#include <tenon/plugin/step.h>

#include "sdk/checked.h"

uint32_t first_visible_token(uint32_t index, uint32_t window)
{
    return window == 0 || index < window ? 0 : index - window + 1;
}

bool page_table_init(struct page_table *table, uint32_t length, tenon_arena *arena)
{
    table->pages = tenon_arena_allocate(arena, pages_for(length), sizeof *table->pages);
    for (uint32_t i = 0; table->pages && i < pages_for(length); i++)
        table->pages[i] = TENON_NOWHERE;
    return table->pages != NULL;
}

void page_table_share(struct page_table *table, const struct page_table *other, struct cache_group *group)
{
    page_table_cut(table, 0, group);
    for (uint32_t i = other->first; i < other->end; i++)
        table->pages[i] = pool_share(&group->pool, other->pages[i]);
    table->first = other->first;
    table->end = other->end;
    table->intact_from = other->intact_from;
}

void page_table_cut(struct page_table *table, uint32_t length, struct cache_group *group)
{
    const uint32_t end = pages_for(length);
    for (uint32_t i = (uint32_t)tenon_max(end, table->first); i < table->end; i++)
        pool_return(&group->pool, &table->pages[i]);
    table->end = (uint32_t)tenon_min(table->end, end);
    table->first = (uint32_t)tenon_min(table->first, table->end);
    table->intact_from = (uint32_t)tenon_min(table->intact_from, length);
    table->may_append = false;
}

void page_table_shed(struct page_table *table, uint32_t index, struct cache_group *group)
{
    const uint32_t first = first_visible_token(index, group->window) / PAGE_TOKENS;
    if (!group->sheds_pages || first <= table->first)
        return;
    for (uint32_t i = table->first; i < first && i < table->end; i++)
        pool_return(&group->pool, &table->pages[i]);
    table->first = first;
    table->end = (uint32_t)tenon_max(table->end, first);
    table->intact_from = (uint32_t)tenon_max(table->intact_from, first * PAGE_TOKENS);
}

void page_table_extend(struct page_table *table, uint32_t length, struct cache_group *group)
{
    while (table->end < pages_for(length)) {
        table->pages[table->end++] = pool_take(&group->pool);
        table->may_append = true;
    }
}
