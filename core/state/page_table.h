/* The pages in which one sequence, or one checkpoint, has its tokens in a group of caches. */
#ifndef TENON_CORE_STATE_PAGE_TABLE_H
#define TENON_CORE_STATE_PAGE_TABLE_H

#include "state/capacity.h"
#include "state/pool.h"

/* The caches that have the same window. */
struct cache_group {
    uint32_t window; /* 0: every token is seen */
    bool sheds_pages;
    struct pool pool;
};

struct page_table {
    uint32_t *pages; /* entries `first` to `end`, exclusive; the others are TENON_NOWHERE */
    uint32_t first;
    uint32_t end;
    uint32_t intact_from; /* every token from this index on is there */

    /* Tokens are only ever appended to a page, so one of its holders may go on doing that. */
    bool may_append;
};

/* The earliest token that the one at `index` attends to. */
uint32_t first_visible_token(uint32_t index, uint32_t window);

/* With room for `length` tokens. False if memory is short. */
bool page_table_init(struct page_table *table, uint32_t length, tenon_arena *arena);

/* Makes `table` hold the pages of `other`, instead of its own. */
void page_table_share(struct page_table *table, const struct page_table *other, struct cache_group *group);

/* Gives up the pages that have no token below `length`. */
void page_table_cut(struct page_table *table, uint32_t length, struct cache_group *group);

/* Gives up the pages that the token at `index` no longer sees, if the group does that. */
void page_table_shed(struct page_table *table, uint32_t index, struct cache_group *group);

/* Takes pages until there is one for every token below `length`. */
void page_table_extend(struct page_table *table, uint32_t length, struct cache_group *group);

#endif
