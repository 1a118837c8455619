#include "state/rewind.h"

#include <string.h>

#include <tenon/plugin/step.h>

#include "sdk/checked.h"
#include "state/image_ids.h"

static bool reaches_unaided(const struct sequences *sequences, const struct sequence *sequence, uint32_t length)
{
    if (length == 0 || length == sequence->length)
        return true;
    for (uint32_t g = 0; g < sequences->group_count; g++) {
        if (first_visible_token(length, sequences->groups[g].window) < sequence->tables[g].intact_from)
            return false;
    }
    return !sequences->recurrent;
}

uint32_t sequence_reachable_length(const struct sequences *sequences, const struct sequence *sequence, uint32_t length)
{
    length = (uint32_t)tenon_min(length, sequence->length);
    if (reaches_unaided(sequences, sequence, length))
        return length;
    uint32_t reached = 0;
    for (uint32_t c = 0; c < sequence->checkpoint_count && sequence->checkpoints[c].length <= length; c++)
        reached = sequence->checkpoints[c].length;
    return reached;
}

/* For the groups in which checkpoints hold pages. Of the others only `intact_from` carries over. */
static void share_windows(struct sequences *sequences, struct page_table *tables, const struct page_table *others)
{
    for (uint32_t g = 0; g < sequences->group_count; g++) {
        if (sequences->groups[g].sheds_pages)
            page_table_share(&tables[g], &others[g], &sequences->groups[g]);
        tables[g].intact_from = others[g].intact_from;
    }
}

static void drop_checkpoint(struct sequences *sequences, struct sequence *sequence, uint32_t index)
{
    struct checkpoint dropped = sequence->checkpoints[index];
    pool_return(&sequences->slots, &dropped.slot);
    for (uint32_t g = 0; g < sequences->group_count; g++)
        page_table_cut(&dropped.tables[g], 0, &sequences->groups[g]);

    /* Its empty tables go to the end, for the next one. */
    const uint32_t last = --sequence->checkpoint_count;
    for (uint32_t c = index; c < last; c++)
        sequence->checkpoints[c] = sequence->checkpoints[c + 1];
    sequence->checkpoints[last] = dropped;
}

static struct checkpoint *add_checkpoint(struct sequences *sequences, struct sequence *sequence,
                                         const struct checkpoint *original)
{
    struct checkpoint *added = &sequence->checkpoints[sequence->checkpoint_count++];
    added->length = original->length;
    added->purpose = original->purpose;
    added->slot = pool_share(&sequences->slots, original->slot);
    share_windows(sequences, added->tables, original->tables);
    return added;
}

static uint32_t last_checkpoint_length(const struct sequence *sequence)
{
    return sequence->checkpoint_count > 0 ? sequence->checkpoints[sequence->checkpoint_count - 1].length : 0;
}

void sequence_truncate(struct sequences *sequences, struct sequence *sequence, uint32_t length)
{
    length = sequence_reachable_length(sequences, sequence, length);
    if (length == sequence->length)
        return;
    while (last_checkpoint_length(sequence) > length)
        drop_checkpoint(sequences, sequence, sequence->checkpoint_count - 1);

    pool_return(&sequences->slots, &sequence->slot);
    if (!reaches_unaided(sequences, sequence, length)) {
        const struct checkpoint *checkpoint = &sequence->checkpoints[sequence->checkpoint_count - 1];
        sequence->slot = pool_share(&sequences->slots, checkpoint->slot);
        share_windows(sequences, sequence->tables, checkpoint->tables);
    }
    for (uint32_t g = 0; g < sequences->group_count; g++)
        page_table_cut(&sequence->tables[g], length, &sequences->groups[g]);
    sequence->position_lag -= position_lag(sequence->tokens + length, sequence->length - length);
    sequence->length = length;
    sequence->history_length = 0;
}

void sequence_share(struct sequences *sequences, struct sequence *sequence, const struct sequence *other)
{
    if (sequence == other)
        return;
    sequence_truncate(sequences, sequence, 0);
    memcpy(sequence->tokens, other->tokens, other->length * sizeof *other->tokens);
    sequence->length = other->length;
    sequence->position_lag = other->position_lag;
    sequence->last_used = ++sequences->clock;
    sequence->slot = pool_share(&sequences->slots, other->slot);
    for (uint32_t g = 0; g < sequences->group_count; g++)
        page_table_share(&sequence->tables[g], &other->tables[g], &sequences->groups[g]);
    for (uint32_t c = 0; c < other->checkpoint_count; c++)
        add_checkpoint(sequences, sequence, &other->checkpoints[c]);
}

/* The earliest one whose purpose a later one serves, or else the earliest of all. */
static uint32_t least_useful_checkpoint(const struct sequence *sequence, enum checkpoint_purpose arriving)
{
    bool served[CHECKPOINT_PURPOSE_COUNT] = {false};
    served[arriving] = true;
    uint32_t choice = 0;
    for (uint32_t c = sequence->checkpoint_count; c-- > 0;) {
        const enum checkpoint_purpose purpose = sequence->checkpoints[c].purpose;
        if (served[purpose])
            choice = c;
        served[purpose] = true;
    }
    return choice;
}

void sequence_checkpoint(struct sequences *sequences, struct sequence *sequence, uint32_t length,
                         enum checkpoint_purpose purpose)
{
    if (sequences->most_checkpoints == 0 || length <= last_checkpoint_length(sequence) || length > sequence->length ||
        !reaches_unaided(sequences, sequence, length))
        return;
    if (sequence->checkpoint_count == sequences->most_checkpoints)
        drop_checkpoint(sequences, sequence, least_useful_checkpoint(sequence, purpose));

    const struct checkpoint now = {
        .length = length, .purpose = purpose, .tables = sequence->tables, .slot = sequence->slot};
    struct checkpoint *added = add_checkpoint(sequences, sequence, &now);
    for (uint32_t g = 0; g < sequences->group_count; g++) {
        page_table_cut(&added->tables[g], length, &sequences->groups[g]);
        page_table_shed(&added->tables[g], length, &sequences->groups[g]);
    }
}
