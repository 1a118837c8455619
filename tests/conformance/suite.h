/* Judging cases, and the cases themselves. */
#ifndef TENON_TESTS_CONFORMANCE_SUITE_H
#define TENON_TESTS_CONFORMANCE_SUITE_H

#include "conformance/drive.h"

struct suite {
    tenon_backend backend; /* with NULL for what a shorter table lacks */
    struct target target;

    /* The same device with one thread. Only for the CPU, which promises more: it keeps F32 with 16-bit operands, its
     * results don't depend on the number of threads, and other sequences change only how a product is rounded. */
    struct target lone_thread;

    const char *only;     /* a part of the names of the cases to run */
    const char *matrices; /* the names of the types to multiply, with commas between; NULL for all */
    unsigned passed;
    unsigned failed;
    unsigned skipped;
};

/* Runs the case, counts it and frees it. */
void suite_judge(struct suite *suite, struct graph *graph);

void judge_rows(struct suite *suite);
void judge_products(struct suite *suite);
void judge_elementwise(struct suite *suite);
void judge_attention(struct suite *suite);
void judge_recurrence(struct suite *suite);
void judge_patterns(struct suite *suite);
void judge_foreign(struct suite *suite);

#endif
