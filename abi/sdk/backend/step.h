/* Steps: checking one against a segment, and flattening it for a device whose kernels cannot read host memory. */
#ifndef TENON_SDK_BACKEND_STEP_H
#define TENON_SDK_BACKEND_STEP_H

#include <tenon/plugin/segment.h>

#define TENON_MOST_ROW_SETS 4
#define TENON_MOST_CACHE_GROUPS 16

/* Where each part of a step lies in one block of 32-bit words. Every member is an offset into the block, in words,
 * and is the same for all steps of a segment. With `w` the block and `at` this struct:
 *
 *     s    = w[at.rows[set].sequences + row]                      the sequence of a row
 *     i    = w[at.rows[set].indices + row]                        its index in that sequence
 *     page = w[w[at.page_tables[group] + s] + i / page_tokens]    the page of that token */
typedef struct tenon_step_layout {
    uint32_t sequence_count;
    struct tenon_rows_layout {
        uint32_t count;
        uint32_t starts; /* one for each sequence, and one more */
        uint32_t indices;
        uint32_t sequences;
        uint32_t ends; /* for a step without spans, each index plus one */
    } rows[TENON_MOST_ROW_SETS];
    uint32_t lengths;
    uint32_t read_slots; /* these three are filled in only if the segment has recurrent state */
    uint32_t write_slots;
    uint32_t row_slots; /* one for each token row; for a step without them, all TENON_NOWHERE */
    uint32_t page_tables[TENON_MOST_CACHE_GROUPS]; /* for each sequence, the offset of its table */
    uint32_t pages;                                /* the tables themselves, end to end */
    uint32_t end;                                  /* the size of the largest block */
} tenon_step_layout;

typedef struct tenon_flat_steps {
    const tenon_segment *segment;
    tenon_step_layout at;
    uint32_t page_tokens[TENON_MOST_CACHE_GROUPS]; /* 0 for a group that the segment doesn't use */
    uint32_t has_slots;
} tenon_flat_steps;

/* Needs no buffers, so it serves planning too. */
tenon_status tenon_flat_steps_init(tenon_flat_steps *steps, const tenon_segment *segment, tenon_fault *fault);

/* Writes a checked step to `words`, which has room for `at.end`, and returns how many words, from the first on, have
 * to be uploaded. Entries beyond the step's counts keep what they held. */
uint32_t tenon_flatten_step(const tenon_flat_steps *steps, const tenon_step *step, uint32_t *words);

/* Fails if the step goes beyond the segment's maxima. */
tenon_status tenon_check_step(const tenon_segment *segment, const tenon_step *step, tenon_fault *fault);

/* Describes the failure of a step in which `node` met an id that is not below `bound`. */
tenon_status tenon_fail_stray_id(tenon_fault *fault, const tenon_node *node, int64_t id, uint64_t bound);

#endif
