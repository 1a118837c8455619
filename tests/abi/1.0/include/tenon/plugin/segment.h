/* A segment: consecutive nodes that one device runs, and the memory that they work in.
 *
 * The core describes each thing twice: without buffers to ask what it costs, then with them. Buffer
 * offsets are multiples of TENON_BUFFER_ALIGNMENT, and no address changes once it is given. */
#ifndef TENON_PLUGIN_SEGMENT_H
#define TENON_PLUGIN_SEGMENT_H

#include <tenon/plugin/node.h>

#define TENON_BUFFER_ALIGNMENT 256

/* Device memory. The backend defines it; the host need not be able to address it. */
typedef struct tenon_buffer tenon_buffer;

typedef struct tenon_weight {
    uint32_t size;
    uint32_t use_count;
    const char *name;
    const tenon_type *type;
    tenon_shape shape;

    /* Every node that reads it. A table that is both looked up and multiplied is two weights. */
    const tenon_node *const *uses;

    /* The bytes in the file's order, maybe unaligned, for as long as the model lives. NULL if they have
     * to be made or are too few to borrow. Of a borrowed table, only the rows that a step looks up are valid, at the
     * address that compile() sees here. */
    const void *mapped;

    uint64_t layout;      /* what plan_weight() chose; means nothing to the core */
    tenon_buffer *buffer; /* NULL if borrowed */
    uint64_t offset;
} tenon_weight;

enum { TENON_STATE_CACHE = 1, TENON_STATE_RECURRENT = 2 };

/* An array of units: pages of a cache, or recurrent slots. A unit is `unit_bytes` in a layout of the
 * backend's choice and refers to nothing outside itself, so the core can copy it as bytes. */
typedef struct tenon_state {
    uint32_t size;
    uint32_t kind;
    const tenon_type *type;
    tenon_shape shape;    /* a cache: [heads, key size, value size]; recurrent: the slot */
    uint32_t window;      /* a cache: how many tokens it keeps; 0 for all */
    uint32_t group;       /* a cache: which page tables it follows */
    uint32_t page_tokens; /* a cache: a multiple of 32 */
    uint32_t unit_count;
    uint64_t unit_bytes; /* what plan_state() said */
    tenon_buffer *buffer;
    uint64_t offset;
    const char *op; /* recurrent: the operation that keeps it, which the layout may suit */
} tenon_state;

/* A value that crosses the segment's edge, as dense rows. If a node of the segment makes it, it is an
 * export; otherwise an import, which the segment must leave unchanged. */
typedef struct tenon_port {
    uint32_t size;
    uint32_t value;
    tenon_buffer *buffer;
    uint64_t offset;
} tenon_port;

typedef struct tenon_segment {
    uint32_t size;
    uint32_t node_count;
    const tenon_node *const *nodes; /* in the order they run; a value is made once */

    /* By operand index, for the whole graph: entries that the segment doesn't use may be NULL or another device's. */
    const tenon_weight *const *weights;
    const tenon_state *const *states;
    const tenon_port *const *ports;
    uint32_t port_count;
    uint32_t value_count; /* every value's index is below this */

    /* No step goes beyond these. */
    const uint32_t *max_rows; /* by TENON_ROWS_* */
    uint32_t row_set_count;   /* 2, unless the segment has a node on a set that a later release added */
    uint32_t max_sequences;
    uint32_t max_length; /* of one sequence */
    uint32_t group_count;

    /* The bytes that plan_segment() asked for. Other segments use them too, between runs. */
    tenon_buffer *scratch;
    uint64_t scratch_offset;
} tenon_segment;

#endif
