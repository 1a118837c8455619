/* Matrices that are all or mostly zeros. One alone was never written. They are meant if they follow a plan:
 * - the same matrix is blank in every layer, as in a fresh adapter;
 * - a layer has several with weights between them, as a layer has that was added and not yet trained;
 * - they are an expert's, which is like rows that were pruned.
 * A layer is known by the first number in a name, and an expert by the second, so this holds for every dialect. */
#ifndef TENON_LOADER_MODEL_DAMAGE_BLANKS_H
#define TENON_LOADER_MODEL_DAMAGE_BLANKS_H

#include "model/store.h"

/* Whether the name has a number between dots. */
bool blanks_is_in_layer(const char *name);

/* Sets `*bytes` to the length of the zeros that make the tensor blank, or to 0. If it is, the tensor's `is_meant_blank`
 * tells the rest. The first blank has every tensor of the store looked at. [one thread at a time] */
tenon_status blanks_judge(struct store *store, const struct stored_tensor *stored, uint64_t *bytes, tenon_fault *fault);

#endif
