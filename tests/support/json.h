/* JSON values for tests. */
#ifndef TENON_TESTS_SUPPORT_JSON_H
#define TENON_TESTS_SUPPORT_JSON_H

#include <jansson.h>

/* A ` stands for ". The value is the caller's to release. */
json_t *parse_json(const char *text);

/* Takes over a value, which must not be NULL, and keeps it until the test ends. */
json_t *keep_json(json_t *value);

#endif
