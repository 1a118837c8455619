/* The standard operations of docs/ops.md as plain C: slow, in double precision, and meant to be checked by eye.
 * No backend runs this code. The conformance suite holds them all to it. */
#ifndef TENON_TESTS_CONFORMANCE_REFERENCE_REFERENCE_H
#define TENON_TESTS_CONFORMANCE_REFERENCE_REFERENCE_H

#include <tenon/plugin/segment.h>

/* A state in the order of the plain layout, but as floats and without padding. */
struct reference_state {
    const tenon_state *description;
    float *units;
};

/* Of a page or a slot; of a token or a slot. */
uint64_t reference_unit_floats(const tenon_state *state);
uint64_t reference_entry_floats(const tenon_state *state);

/* Computes the node for every row of the step. Values are dense rows, weights are aligned and in their own type and
 * order, a state is a struct reference_state, and an absent input is NULL. */
tenon_status reference_run(const tenon_node *node, const tenon_step *step, const void *const *inputs, void *output,
                           tenon_fault *fault);

#endif
