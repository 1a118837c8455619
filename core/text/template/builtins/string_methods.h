/* The methods of strings that filters are made of too. */
#ifndef TENON_CORE_TEXT_TEMPLATE_BUILTINS_STRING_METHODS_H
#define TENON_CORE_TEXT_TEMPLATE_BUILTINS_STRING_METHODS_H

#include "text/template/builtins/builtin.h"
#include "text/template/values/strings.h"

/* These take str() of a subject that is no string. */
struct value string_method_case(struct render *render, const struct call *call);    /* variant: enum letter_case */
struct value string_method_strip(struct render *render, const struct call *call);   /* variant: enum sides */
struct value string_method_pad(struct render *render, const struct call *call);     /* variant: enum sides */
struct value string_method_replace(struct render *render, const struct call *call); /* variant: take str() of both */

struct value string_lines(struct render *render, struct value string, bool keep_ends);

#endif
