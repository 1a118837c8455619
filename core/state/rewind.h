/* Going back to an earlier length of a sequence, and the checkpoints that allow it. */
#ifndef TENON_CORE_STATE_REWIND_H
#define TENON_CORE_STATE_REWIND_H

#include "state/sequences.h"

/* The greatest length up to `length` that the sequence's state can return to. */
uint32_t sequence_reachable_length(const struct sequences *sequences, const struct sequence *sequence, uint32_t length);

/* Shortens it to sequence_reachable_length(). */
void sequence_truncate(struct sequences *sequences, struct sequence *sequence, uint32_t length);

/* Makes `sequence` the same as `other`, checkpoints included, by sharing what that holds. */
void sequence_share(struct sequences *sequences, struct sequence *sequence, const struct sequence *other);

/* Keeps `length` reachable. Does nothing if the sequence has already lost what that takes, or has a later checkpoint.
 */
void sequence_checkpoint(struct sequences *sequences, struct sequence *sequence, uint32_t length,
                         enum checkpoint_purpose purpose);

#endif
