/* Who makes and who reads each value of a segment: what a backend needs to know before it fuses nodes.
 * Nodes go by their positions in the segment. */
#ifndef TENON_SDK_BACKEND_FLOW_H
#define TENON_SDK_BACKEND_FLOW_H

#include <tenon/plugin/segment.h>

#include "sdk/arena.h"
#include "sdk/backend/standard.h"

#define TENON_NO_NODE UINT32_MAX

typedef struct tenon_value_flow {
    const tenon_port *port; /* NULL if it stays within the segment */
    uint32_t maker;         /* TENON_NO_NODE for an import, and for a value that the segment doesn't touch */
    uint32_t read_count;    /* a node that has it as two inputs counts twice */
    uint32_t first_reader;  /* these two are TENON_NO_NODE if nothing reads it */
    uint32_t last_reader;
} tenon_value_flow;

typedef struct tenon_flow {
    const tenon_segment *segment;
    enum tenon_standard *standards; /* of each node */
    tenon_value_flow *values;       /* by operand index */
} tenon_flow;

/* The flow lives in `arena`. Fails if a node reads a value that is neither made nor imported. */
tenon_status tenon_trace_flow(const tenon_segment *segment, tenon_arena *arena, tenon_flow *flow, tenon_fault *fault);

/* If the operand is a value that one node makes, one reads once, and nothing outside sees, these give the two nodes.
 * Otherwise TENON_NO_NODE. */
uint32_t tenon_private_maker(const tenon_flow *flow, const tenon_operand *operand);
uint32_t tenon_private_reader(const tenon_flow *flow, const tenon_operand *operand);

/* What the node at `position` is. TENON_NOT_STANDARD for TENON_NO_NODE, so it can be asked of the two above. */
enum tenon_standard tenon_standard_at(const tenon_flow *flow, uint32_t position);

#endif
