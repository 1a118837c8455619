/* Variables. A loop's iteration, a macro's call and the blocks that capture each have a scope; an `if` has none. */
#ifndef TENON_CORE_TEXT_TEMPLATE_RUN_SCOPE_H
#define TENON_CORE_TEXT_TEMPLATE_RUN_SCOPE_H

#include "text/template/syntax/tree.h"

/* Lives on the C stack. Values name a scope by its serial number, so none can point to one that has ended. */
struct scope {
    const struct scope *enclosing; /* in the source: where names are looked up next */
    struct scope *previous;        /* in time */
    struct loop *loop;             /* NULL unless it is a loop's body */
    uint32_t serial;
    uint32_t first_variable;
    uint32_t variable_count;
};

void scope_open(struct render *render, struct scope *scope, const struct scope *enclosing);
void scope_forget_variables(struct render *render);
void scope_close(struct render *render);

/* The scope that a loop or macro value belongs to. Fails the render and gives NULL if it has ended. */
const struct scope *scope_of(struct render *render, struct value value);

struct value scope_look_up(struct render *render, struct value name);

/* These set variables in the innermost scope. */
void scope_set(struct render *render, struct value name, struct value value);
void scope_assign(struct render *render, const struct syntax *target, struct value value);

#endif
