/* Which tokens, pages and slots each sequence has. The bytes themselves are the backends'. */
#ifndef TENON_CORE_STATE_SEQUENCES_H
#define TENON_CORE_STATE_SEQUENCES_H

#include <stdbool.h>

#include "state/capacity.h"
#include "state/pool.h"

/* Entries `first` to `end`, exclusive, are pages; the others are TENON_NOWHERE. */
struct page_table {
    uint32_t *pages;
    uint32_t first;
    uint32_t end;
};

struct sequence {
    int32_t *tokens;
    uint32_t length;
    struct page_table *tables; /* by group */
    uint32_t slot;             /* the recurrent state at `length`; TENON_NOWHERE at 0 */
    uint32_t next_slot;        /* what the step under way writes */
    bool claimed;              /* by a reply */
};

struct state_kinds {
    const uint32_t *windows; /* by group; kept */
    uint32_t group_count;
    bool recurrent;
};

struct sequences {
    tenon_arena arena;
    struct state_kinds kinds;
    struct sequence *list;
    struct pool *page_pools; /* by group */
    struct pool slots;
};

/* `sequences` starts zeroed, and needs sequences_free() either way. */
tenon_status sequences_create(struct sequences *sequences, const struct capacity *capacity,
                              const struct state_kinds *kinds, tenon_fault *fault);

void sequences_free(struct sequences *sequences);

/* Takes the pages and the slot that `count` more tokens need, within the capacity. One of the next two follows. */
void sequence_begin_step(struct sequences *sequences, struct sequence *sequence, uint32_t count);
void sequence_commit_step(struct sequences *sequences, struct sequence *sequence, const int32_t *tokens,
                          uint32_t count);
void sequence_abandon_step(struct sequences *sequences, struct sequence *sequence);

/* The greatest length up to `length` that the sequence's state can return to. */
uint32_t sequence_reachable_length(const struct sequences *sequences, const struct sequence *sequence, uint32_t length);

/* Shortens it to sequence_reachable_length(). */
void sequence_truncate(struct sequences *sequences, struct sequence *sequence, uint32_t length);

#endif
