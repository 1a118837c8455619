/* Taking a block of a standard type apart, into the fields that every packed layout is made of. */
#ifndef TENON_CPU_MATMUL_FIELDS_H
#define TENON_CPU_MATMUL_FIELDS_H

#include "matmul/layout.h"

/* One row's part of a packed block. Only what the layout's format has is set. */
struct fields {
    uint8_t codes[SUPER_COLUMNS];
    uint8_t factors[16];
    uint16_t scale;
    uint16_t minimum;
};

struct packing {
    uint32_t type_id;
    enum layout layout;
    void (*split)(const uint8_t *restrict block, struct fields *restrict fields); /* NULL for floats */
};

/* NULL for a type that has no packed layout. */
const struct packing *packing_for(const tenon_type *type);

#endif
