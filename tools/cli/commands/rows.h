/* Logits for every position of a long sequence, a batch at a time, in one buffer of bounded size. */
#ifndef TENON_TOOLS_CLI_COMMANDS_ROWS_H
#define TENON_TOOLS_CLI_COMMANDS_ROWS_H

#include "cli/job.h"

struct rows {
    float *logits;
    size_t width;
    size_t capacity;
};

/* Loads the open model with a context of `length`, for sequences of up to `longest` tokens. */
bool rows_open(struct job *job, uint32_t length, size_t longest, struct rows *rows);

/* Evaluates as many of `ids` as the buffer has rows. Returns how many, or 0 on failure. */
size_t rows_evaluate(struct job *job, const struct rows *rows, const int32_t *ids, size_t count);

#endif
