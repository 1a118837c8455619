/* Walking the tree: expressions, statements and macros. */
#ifndef TENON_CORE_TEXT_TEMPLATE_RUN_EVALUATE_H
#define TENON_CORE_TEXT_TEMPLATE_RUN_EVALUATE_H

#include "text/template/builtins/builtin.h"
#include "text/template/run/scope.h"

struct value evaluate_expression(struct render *render, const struct syntax *node);

/* Runs statements until they end, fail, break or continue. */
void execute_statements(struct render *render, const struct syntax *first);

/* Runs them in a scope of their own. */
void execute_block(struct render *render, const struct syntax *first, const struct scope *enclosing);

/* Whatever is printed between these two becomes a string. */
struct value capture_begin(struct render *render);
struct value capture_end(struct render *render, struct value outer_output);

struct value macro_call(struct render *render, struct value macro, const struct arguments *arguments);

#endif
