/* Reusing what earlier prompts computed, and leaving checkpoints for later ones. These need context_lock(). */
#ifndef TENON_CORE_ENGINE_REPLIES_PREFIX_H
#define TENON_CORE_ENGINE_REPLIES_PREFIX_H

#include "engine/replies/job.h"

/* Claims a sequence for the job, and calls prefix_reuse(). False if none is free. */
bool prefix_claim(struct sequences *sequences, struct job *job);

/* Makes the job's sequence the longest start of its prompt that any sequence can give. */
void prefix_reuse(struct sequences *sequences, struct job *job);

/* How far the job's next step may go, so that it doesn't skip a recurrent state that a checkpoint wants. */
uint32_t prefix_step_limit(const struct sequences *sequences, const struct job *job);

/* Takes the checkpoints that have come due since the job's sequence had `earlier_length` tokens. */
void prefix_keep(struct sequences *sequences, const struct job *job, uint32_t earlier_length);

#endif
