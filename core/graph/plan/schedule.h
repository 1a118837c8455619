/* The order of a step: segments, and the values that pass between them and the host. */
#ifndef TENON_CORE_GRAPH_PLAN_SCHEDULE_H
#define TENON_CORE_GRAPH_PLAN_SCHEDULE_H

#include "graph/network.h"

/* Where a value lies on one device while it is outside any segment. */
struct port {
    tenon_port port;
    uint64_t row_bytes;
    uint32_t rows; /* TENON_ROWS_* */
    uint8_t device;
    const struct port *next; /* of the same value, on another device */
};

struct transfer {
    const struct port *from; /* NULL for an input of the graph */
    const struct port *to;
};

struct stage {
    tenon_segment segment; /* the schedule fills in its nodes and ports */
    uint8_t device;
    const struct transfer *transfers; /* to do before it runs */
    uint32_t transfer_count;
    tenon_program *program;
};

struct schedule {
    struct stage *stages;
    uint32_t stage_count;
    const struct port *outputs[MOST_GRAPH_OUTPUTS]; /* NULL for those that it does not compute */
    uint64_t port_bytes[MOST_DEVICES];
    uint64_t staging_bytes; /* on the host, for the largest transfer between devices */
};

/* Leaves out the nodes that `outputs`, a bit for each, do not need. `max_rows` is by TENON_ROWS_*. `schedule` starts
 * zeroed, and lives in `arena`. */
tenon_status schedule_create(struct schedule *schedule, const struct network *network, uint32_t outputs,
                             const uint32_t *max_rows, tenon_arena *arena, tenon_fault *fault);

#endif
