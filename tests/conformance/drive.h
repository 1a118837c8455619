/* Taking a graph through its scenario on a backend, through the ABI alone. */
#ifndef TENON_TESTS_CONFORMANCE_DRIVE_H
#define TENON_TESTS_CONFORMANCE_DRIVE_H

#include "conformance/record.h"
#include "conformance/target.h"

/* Whether the device takes every node and state. */
bool target_accepts(const struct target *target, const struct graph *graph);

/* With the sequence `only`, or EVERY_SEQUENCE. Memory starts out as NaN. It is a failure to change an import, to
 * write outside what was planned, or to change a token or slot that the step doesn't write. */
tenon_status target_record(const struct target *target, const struct graph *graph, uint32_t only, struct record *record,
                           tenon_fault *fault);

#endif
