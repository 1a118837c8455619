/* Comparing logits with transformers'. */
#ifndef TENON_TESTS_HOST_REFERENCES_H
#define TENON_TESTS_HOST_REFERENCES_H

#include "host/host.h"

/* A file of ids with commas between them. They live until the test ends. */
const int32_t *read_ids(const char *path, uint32_t *count);

/* The ids of a folder's ids.txt, and transformers' logits for them. They live until the test ends. */
struct reference {
    const int32_t *ids;
    uint32_t count;
    const float *logits;
    uint32_t width;
};

struct reference read_reference(const char *folder);

/* max |difference| / max |logit|, of `row_count` rows against the reference's from `first_row` on. */
double logit_error(const struct reference *reference, const float *logits, uint32_t first_row, uint32_t row_count);

/* Feeds ids `first` to `end` to a sequence, `batch` at a time, and returns the error of their logits. */
double feed_reference(tenon_context *context, uint32_t sequence, const struct reference *reference, uint32_t first,
                      uint32_t end, uint32_t batch);

#endif
