/* Values as text: Python's str() and repr(), and escaping. */
#ifndef TENON_CORE_TEXT_TEMPLATE_VALUES_PRINT_H
#define TENON_CORE_TEXT_TEMPLATE_VALUES_PRINT_H

#include "text/template/render.h"

#define ESCAPE_BYTES 16

/* Writes what stands for `character`, with a NUL, or leaves `escape` empty to keep the character. */
typedef void character_escaper(int32_t character, char escape[ESCAPE_BYTES]);

/* An escape comes from the request if its character did. */
void print_escaped(struct render *render, struct value *out, struct value string, character_escaper *escaper);

void print_value(struct render *render, struct value *out, struct value value);
void print_repr(struct render *render, struct value *out, struct value value);

struct value print_to_string(struct render *render, struct value value);

/* The value as markup: escaped for HTML, unless it is markup already. */
struct value print_to_markup(struct render *render, struct value value);

#endif
