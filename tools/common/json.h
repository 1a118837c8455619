/* Making and reading JSON. Makers return a new reference and never NULL. */
#ifndef TENON_TOOLS_COMMON_JSON_H
#define TENON_TOOLS_COMMON_JSON_H

#include "common/text.h"

/* As json_pack(), but null if a string is not UTF-8. Text from outside goes through string_of() instead. */
json_t *pack(const char *format, ...);

/* With U+FFFD for each byte that is not UTF-8. */
json_t *string_of(struct text text);

/* Each takes over the reference to `value`. */
void set_field(json_t *object, const char *key, json_t *value);
void add_item(json_t *array, json_t *value);

/* Empty for anything but a string. */
struct text text_in(const json_t *string);

/* "" if there is none. */
const char *string_field(const json_t *object, const char *key);

/* 0 if there is none. */
json_int_t integer_field(const json_t *object, const char *key);

/* A count of bytes or values, which beyond 63 bits is a real. 0 if there is none. */
uint64_t size_field(const json_t *object, const char *key);

bool field_is(const json_t *object, const char *key, const char *string);
bool field_is_true(const json_t *object, const char *key);
bool array_has(const json_t *array, const char *string);

#endif
