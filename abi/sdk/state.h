/* The plain layout of pages and slots, which <tenon/plugin/backend.h> defines. These saturate rather than overflow. */
#ifndef TENON_SDK_STATE_H
#define TENON_SDK_STATE_H

#include <tenon/plugin/segment.h>

/* A key or a value of `size` numbers, padded to whole blocks. */
uint64_t tenon_plain_row_bytes(const tenon_type *type, uint64_t size);

/* One token of a cache's page. Token i starts i times this far into it. */
uint64_t tenon_plain_token_bytes(const tenon_state *state);

/* A whole page or slot. */
uint64_t tenon_plain_unit_bytes(const tenon_state *state);

#endif
