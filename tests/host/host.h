/* Using the library as a host does. Each function fails the test on an error, with its cause. */
#ifndef TENON_TESTS_HOST_HOST_H
#define TENON_TESTS_HOST_HOST_H

#include <stddef.h>

#include <criterion/criterion.h>

#include <tenon/tenon.h>

/* `call` passes `&error`. */
#define ASSERT_OK(call)                                                                                                \
    do {                                                                                                               \
        tenon_error *error = NULL;                                                                                     \
        assert_ok((call), &error, #call);                                                                              \
    } while (0)

/* The call fails with `code`, a remedy, and a cause that contains `words`. */
#define ASSERT_FAILS(call, code, words)                                                                                \
    do {                                                                                                               \
        tenon_error *error = NULL;                                                                                     \
        assert_fails((call), &error, (code), (words));                                                                 \
    } while (0)

void assert_ok(tenon_status status, tenon_error **error, const char *call);
void assert_fails(tenon_status status, tenon_error **error, tenon_status code, const char *words);

/* Finds the plugins of this build, after those in `folder` unless it is NULL. */
tenon_runtime *open_runtime(const char *folder);

/* Every notice so far, a line each. */
const char *notices(void);

/* With one thread unless the options say otherwise. */
tenon_status try_cpu_model(const char *path, tenon_model_options options, tenon_model **model, tenon_error **error);

/* On the CPU. */
tenon_model *open_model(const char *path);
tenon_context *open_context(tenon_model *model, tenon_context_options options);

/* A field of a device's entry in the context's plan. */
long planned_bytes(const tenon_context *context, const char *device, const char *field);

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
