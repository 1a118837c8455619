/* Reading a request's fields. One that is null counts as absent, and one of the wrong type fails the exchange. */
#ifndef TENON_TOOLS_SERVER_HTTP_FIELDS_H
#define TENON_TOOLS_SERVER_HTTP_FIELDS_H

#include "server/http/exchange.h"

enum shape { STRING = 1, INTEGER = 2, REAL = 4, BOOLEAN = 8, ARRAY = 16, OBJECT = 32, ANY_SHAPE = 63 };

/* NULL unless the field has one of the `shapes`. */
json_t *field(struct exchange *exchange, const json_t *object, const char *name, unsigned shapes);
json_t *required_field(struct exchange *exchange, const json_t *object, const char *name, unsigned shapes);

/* An array whose items are all objects, or NULL. */
json_t *objects_field(struct exchange *exchange, const json_t *object, const char *name);

bool flag_field(struct exchange *exchange, const json_t *object, const char *name, bool otherwise);

/* Refuses one outside `least` to `most`. */
json_int_t count_field(struct exchange *exchange, const json_t *object, const char *name, json_int_t least,
                       json_int_t most, json_int_t otherwise);

/* Sets `to[new_name]` if the field is there. */
void copy_field(struct exchange *exchange, const json_t *from, const char *name, unsigned shapes, json_t *to,
                const char *new_name);

/* Refuses a field that would change the answer, unless it is empty, false, or the number `neutral`. */
void refuse_unless_neutral(struct exchange *exchange, const json_t *object, const char *name, double neutral);

#endif
