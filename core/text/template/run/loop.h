/* The for statement and its `loop` variable. */
#ifndef TENON_CORE_TEXT_TEMPLATE_RUN_LOOP_H
#define TENON_CORE_TEXT_TEMPLATE_RUN_LOOP_H

#include "text/template/builtins/builtin.h"
#include "text/template/run/scope.h"

void loop_run(struct render *render, const struct syntax *node, struct value iterable, const struct scope *enclosing,
              int64_t depth);

/* Absent if there is no such attribute. */
struct value loop_attribute(struct render *render, struct value variable, struct value name);

/* loop(items), in a recursive loop. */
struct value loop_recurse(struct render *render, struct value variable, const struct arguments *arguments);

#endif
