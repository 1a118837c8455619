/* Which tokens, pages and slots each sequence has. The bytes themselves are the backends'.
 *
 * Pages and slots are counted references, so sharing a prefix and keeping a checkpoint copy nothing. */
#ifndef TENON_CORE_STATE_SEQUENCES_H
#define TENON_CORE_STATE_SEQUENCES_H

#include <stdatomic.h>

#include "state/page_table.h"

/* When room is short, a checkpoint gives way to a later one of the same purpose. Saved sequences hold these numbers. */
enum checkpoint_purpose {
    CHECKPOINT_ASKED = 0,    /* by the host */
    CHECKPOINT_BRANCH = 1,   /* where two prompts parted, as after a system message that they share */
    CHECKPOINT_QUESTION = 2, /* after a user's message: templates rewrite all that follows once the next one comes */
    CHECKPOINT_PROMPT = 3,   /* near the end of any other prompt */
    CHECKPOINT_PURPOSE_COUNT
};

/* What windowed and recurrent layers need in order to go on from `length`. */
struct checkpoint {
    uint32_t length;
    enum checkpoint_purpose purpose;
    struct page_table *tables; /* by group; without pages where the sequence itself keeps them all */
    uint32_t slot;
};

struct sequence {
    int32_t *tokens;
    uint32_t length;
    uint32_t position_lag;          /* of its tokens (state/image_ids.h) */
    struct page_table *tables;      /* by group */
    uint32_t slot;                  /* the recurrent state at `length`; TENON_NOWHERE at 0 */
    uint32_t next_slot;             /* what the step under way writes */
    struct checkpoint *checkpoints; /* the shortest first, and none beyond `length` */
    uint32_t checkpoint_count;

    /* So many of the last tokens of the next step are guesses, which sequence_keep_guesses() then settles. */
    uint32_t guess_count;
    uint32_t *guess_slots; /* the recurrent state before each of them */

    /* For choosing a reply's sequence. */
    atomic_bool claimed;     /* set under the model's lock; the reply clears it without */
    uint32_t history_length; /* a prompt that shares this much continues the conversation */
    uint64_t last_used;
};

struct state_kinds {
    const uint32_t *windows; /* by group */
    uint32_t group_count;
    bool recurrent;
};

struct sequences {
    tenon_arena arena;
    struct sequence *list;
    uint32_t count;
    struct cache_group *groups;
    uint32_t group_count;
    struct pool slots;
    bool recurrent;
    bool forgets; /* so that some lengths can be reached only by checkpoints */
    uint32_t most_checkpoints;
    uint32_t most_guesses;
    uint64_t clock;
};

/* `sequences` starts zeroed, and needs sequences_free() either way. */
tenon_status sequences_create(struct sequences *sequences, const struct capacity *capacity,
                              const struct state_kinds *kinds, tenon_fault *fault);

void sequences_free(struct sequences *sequences);

/* The rotary position of text at `index`, which is not before the end of the sequence's last image. */
static inline uint32_t sequence_position(const struct sequence *sequence, uint32_t index)
{
    return index - sequence->position_lag;
}

/* Copies a page of each cache in a group. */
struct page_copier {
    tenon_status (*copy)(void *user, uint32_t group, uint32_t to, uint32_t from, tenon_fault *fault);
    void *user;
};

/* Before a step: gives the sequence its own copy of a last page that it may not append to. */
tenon_status sequence_unshare(struct sequences *sequences, struct sequence *sequence, const struct page_copier *copier,
                              tenon_fault *fault);

/* Takes the pages and the slot that `count` more tokens need, within the capacity. A commit or an abandon follows. */
void sequence_begin_step(struct sequences *sequences, struct sequence *sequence, uint32_t count);

/* The same for any number of tokens that are restored, not computed: only those that the next one sees get pages.
 * A commit follows; after a failure, then a truncation to 0. */
void sequence_begin_leap(struct sequences *sequences, struct sequence *sequence, uint32_t count);

/* `tokens` may be unaligned. */
void sequence_commit_step(struct sequences *sequences, struct sequence *sequence, const void *tokens, uint32_t count);
void sequence_abandon_step(struct sequences *sequences, struct sequence *sequence);

/* After the commit of a step with guesses, and before anything else: undoes all but the first `kept` of them. */
void sequence_keep_guesses(struct sequences *sequences, struct sequence *sequence, uint32_t kept);

#endif
