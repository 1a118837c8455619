/* Taking a block of a standard type apart, into the fields that every packed layout is made of. */
#ifndef TENON_CPU_MATMUL_FIELDS_H
#define TENON_CPU_MATMUL_FIELDS_H

#include "matmul/layout.h"
#include "matmul/quad.h"

/* Four rows' part of a packed block. Only what the layout's format has is set. */
struct fields {
    quad steps[SUPER_COLUMNS / SLICE_COLUMNS][SLICE_STEPS]; /* a code in each byte */
    quad factors[4];                                        /* a factor in each byte */
    quad scales;                                            /* from bit 0; a minimum from bit 16 */
};

struct packing {
    uint32_t type_id;
    enum layout layout;
    void (*split)(const struct quad_blocks *restrict blocks, struct fields *restrict fields); /* NULL for floats */
};

/* NULL for a type that has no packed layout. */
const struct packing *packing_for(const tenon_type *type);

#endif
