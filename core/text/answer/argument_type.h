/* Telling 1 from "1" by a schema, for markup that writes both alike. */
#ifndef TENON_CORE_TEXT_ANSWER_ARGUMENT_TYPE_H
#define TENON_CORE_TEXT_ANSWER_ARGUMENT_TYPE_H

#include <stdbool.h>

#include <jansson.h>

#include "sdk/fault.h"

struct argument {
    const char *key;
    size_t key_length;
    const char *json; /* a value other than a string */
    size_t json_length;
};

/* Whether the argument fits `parameters` better as a string. Accepts any JSON, or NULL, as a schema. */
tenon_status argument_is_string(const json_t *parameters, const struct argument *argument, bool *is_string,
                                tenon_fault *fault);

#endif
