/* Reading a request's fields. One that is null counts as absent, and one of the wrong type fails the exchange. */
#ifndef TENON_TOOLS_SERVER_FIELDS_H
#define TENON_TOOLS_SERVER_FIELDS_H

#include "server/exchange.h"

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

/* A count of tokens, where a negative one means no limit. */
void copy_max_tokens(struct exchange *exchange, const json_t *from, const char *name, json_t *request);

/* The same for reasoning. */
void copy_reasoning_budget(struct exchange *exchange, const json_t *from, const char *name, json_t *request);

/* The fields that every dialect may have in the library's spelling: sampling, stop strings, a grammar… It checks them,
 * and names the one that is wrong. Refuses the peers' samplers that tenon lacks, unless they are switched off. */
void copy_settings(struct exchange *exchange, const json_t *from, json_t *request);

/* Refuses a field that would change the answer, unless it is empty, false, or the number `neutral`. */
void refuse_unless_neutral(struct exchange *exchange, const json_t *object, const char *name, double neutral);

/* Has a last message of the assistant's continued, as Anthropic and Ollama do. */
void continue_assistants_message(json_t *request);

void set_schema(json_t *request, json_t *schema);
void set_thinking(json_t *request, bool thinks);

/* An effort of "none" switches thinking off. `effort` may be NULL. */
void set_effort(json_t *request, json_t *effort);

#endif
