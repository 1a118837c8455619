/* Binary operators. */
#ifndef TENON_CORE_TEXT_TEMPLATE_VALUES_OPERATORS_H
#define TENON_CORE_TEXT_TEMPLATE_VALUES_OPERATORS_H

#include "text/template/render.h"

/* From the loosest binding to the tightest; the parser takes ranges of them. */
enum operation {
    OPERATION_OR,
    OPERATION_AND,
    OPERATION_EQUAL,
    OPERATION_NOT_EQUAL,
    OPERATION_LESS,
    OPERATION_LESS_OR_EQUAL,
    OPERATION_GREATER,
    OPERATION_GREATER_OR_EQUAL,
    OPERATION_IN,
    OPERATION_NOT_IN,
    OPERATION_ADD,
    OPERATION_SUBTRACT,
    OPERATION_CONCATENATE,
    OPERATION_MULTIPLY,
    OPERATION_DIVIDE,
    OPERATION_FLOOR_DIVIDE,
    OPERATION_MODULO,
    OPERATION_POWER
};

const char *operation_symbol(enum operation operation);

/* For the comparisons, OPERATION_EQUAL to OPERATION_NOT_IN. */
bool operation_holds(struct render *render, enum operation operation, struct value a, struct value b);

/* For OPERATION_ADD and those after it. */
struct value operation_apply(struct render *render, enum operation operation, struct value a, struct value b);

struct value operation_sign(struct render *render, bool is_minus, struct value number);

#endif
