/* Python's two ways to fill in a string. */
#ifndef TENON_CORE_TEXT_TEMPLATE_VALUES_FORMAT_H
#define TENON_CORE_TEXT_TEMPLATE_VALUES_FORMAT_H

#include "text/template/builtins/builtin.h"

/* pattern % values */
struct value format_with_percent(struct render *render, struct value pattern, struct value values);

/* pattern.format(arguments) */
struct value format_with_braces(struct render *render, struct value pattern, const struct arguments *arguments);

#endif
