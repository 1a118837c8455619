/* Reading the members of a request, in which null means absent. */
#ifndef TENON_CORE_TEXT_FIELDS_H
#define TENON_CORE_TEXT_FIELDS_H

#include <stdbool.h>

#include <jansson.h>

#include "sdk/fault.h"

/* NULL if the member is absent or null. */
json_t *field_of(const json_t *object, const char *name);

/* Whether the value, which may be NULL, is this string. */
bool is_json_text(const json_t *value, const char *text);

/* Leaves `*flag` alone if the member is absent. */
tenon_status field_read_flag(const json_t *object, const char *name, bool *flag, tenon_fault *fault);

#endif
