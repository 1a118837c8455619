/* The planner's search. Nothing is estimated: each attempt is a whole plan, costed by the backends.
 *
 * A function that returns true leaves the plan as it describes. The first failure sticks, and makes all return false.
 */
#ifndef TENON_CORE_GRAPH_FIT_FITTER_H
#define TENON_CORE_GRAPH_FIT_FITTER_H

#include "graph/fit/fit.h"
#include "graph/fit/rooms.h"

struct fitter {
    struct network *network;
    struct plan *plan;
    const struct fit_request *request;
    struct wishes wishes; /* a copy, to be relaxed in search of what would fit */
    struct room rooms[MOST_DEVICES];
    bool pages_out; /* the host's mapped weights need not stay in memory */

    /* What the next attempt tries. */
    struct capacity capacity;
    struct arrangement arrangement;
    uint32_t filling; /* the device whose layers are being counted */

    tenon_status status;
    tenon_fault *fault;
};

/* attempt.c */

/* Makes the plan, and tells whether it fits on every device but the host. */
bool attempt_fits_devices(struct fitter *fitter);

/* The same, with the host. */
bool attempt_fits(struct fitter *fitter);

/* Whether the latest plan fits in one room. */
bool fits_room(const struct fitter *fitter, uint32_t device);

typedef bool attempt(struct fitter *fitter, uint32_t number);

/* Bisects for the largest number from `least` to `most` that succeeds, and ends with an attempt at it. */
bool attempt_largest(struct fitter *fitter, uint32_t least, uint32_t most, attempt *succeeds);

/* layers.c: for the present capacity, and within the wishes. A settled network stays as it is. */

/* With as little on the host as was wished, or not at all. */
bool arrange_as_wished(struct fitter *fitter);

/* With experts, and then layers, moved to the host as far as need be. */
bool arrange_as_needed(struct fitter *fitter);

/* Ends with an attempt that shows why arrange_as_needed() fails. */
void arrange_in_vain(struct fitter *fitter);

uint32_t layers_off_host(const struct fitter *fitter);

/* fit.c */

/* arrange_as_needed(), with the longest context that allows it, in whole pages or at the wanted length. */
bool fit_longest(struct fitter *fitter, uint32_t least_length, uint32_t most_length);

/* concessions.c */

/* Adds to a plan that fits a sentence for each thing that had to give way. */
tenon_status explain_concessions(const struct fitter *fitter);

/* refusal.c */

/* Fails with the numbers of the present capacity, and with what would fit. */
tenon_status explain_refusal(struct fitter *fitter);

#endif
