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
        assert_call_ok((call), &error, #call);                                                                         \
    } while (0)

/* The call fails with `code`, a remedy, and a cause that contains `words`. */
#define ASSERT_FAILS(call, code, words)                                                                                \
    do {                                                                                                               \
        tenon_error *error = NULL;                                                                                     \
        assert_call_fails((call), &error, (code), (words));                                                            \
    } while (0)

void assert_call_ok(tenon_status status, tenon_error **error, const char *call);
void assert_call_fails(tenon_status status, tenon_error **error, tenon_status code, const char *words);

/* Finds the plugins of this build, after those in `folder` unless it is NULL. Notices go to heard_notices(). */
tenon_runtime *open_runtime(const char *folder);

/* With one thread unless the options say otherwise. */
tenon_status try_cpu_model(const char *path, tenon_model_options options, tenon_model **model, tenon_error **error);

/* On the CPU. */
tenon_model *open_model(const char *path);

tenon_context *open_context(tenon_model *model, tenon_context_options options);

/* The same, and the context takes over the model. */
tenon_context *open_sole_context(tenon_model *model, tenon_context_options options);

/* A field of a device's entry in the context's plan. */
long planned_bytes(const tenon_context *context, const char *device, const char *field);

#endif
