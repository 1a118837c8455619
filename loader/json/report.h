/* Building JSON reports from text that may hold any bytes. Each function takes over the values that it is given,
 * and gives NULL if one is NULL or memory is short. So a report needs one check, at its end. */
#ifndef TENON_LOADER_JSON_REPORT_H
#define TENON_LOADER_JSON_REPORT_H

#include <stdint.h>

#include <jansson.h>
#include <tenon/plugin/tensor.h>

/* With U+FFFD in place of what is not UTF-8. */
json_t *report_text(const char *text, size_t length);

/* The same for a string; JSON's null for NULL. */
json_t *report_string(const char *string);

/* Saturates at the largest integer that Jansson holds. */
json_t *report_count(uint64_t count);

json_t *report_shape(const tenon_shape *shape);

/* With the same values. json_copy() would pass over a failed allocation. Takes over nothing. */
json_t *report_copy_object(json_t *object);

/* These return their first argument. */
json_t *report_append(json_t *array, json_t *element);
json_t *report_set(json_t *object, const char *key, json_t *value);

#endif
