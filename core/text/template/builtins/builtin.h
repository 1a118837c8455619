/* Filters, tests, methods and global functions: how they are declared, found and called. */
#ifndef TENON_CORE_TEXT_TEMPLATE_BUILTINS_BUILTIN_H
#define TENON_CORE_TEXT_TEMPLATE_BUILTINS_BUILTIN_H

#include "text/template/render.h"

#define BUILTIN_MAX_PARAMETERS 4

/* As the parameters of a builtin that reads `call->given` itself. */
#define ANY_ARGUMENTS "*"

struct arguments {
    struct value positional; /* a tuple */
    struct value named;      /* a dict */
};

struct call {
    struct value subject;                          /* what is filtered or tested, or a method's object */
    struct value argument[BUILTIN_MAX_PARAMETERS]; /* in the order of the parameters; absent if not passed */
    const struct arguments *given;
    unsigned variant;
};

/* Tables of these end with a NULL name. */
struct builtin {
    const char *name;
    struct value (*run)(struct render *render, const struct call *call);
    const char *parameters; /* their names, separated by spaces */
    uint8_t required;       /* how many of the first must be passed */
    unsigned variant;       /* tells apart builtins that share `run` */
};

extern const struct builtin jinja_text_filters[];
extern const struct builtin jinja_sequence_filters[];
extern const struct builtin jinja_value_filters[];
extern const struct builtin jinja_tests[];
extern const struct builtin jinja_functions[];
extern const struct builtin jinja_string_methods[];
extern const struct builtin jinja_sequence_methods[];
extern const struct builtin jinja_dict_methods[];

/* NULL if there is none of that name. */
const struct builtin *builtin_find(const struct builtin *table, struct value name);
const struct builtin *builtin_find_filter(struct value name);

/* Fails the render for a filter or test that was not found. */
struct value builtin_refuse(struct render *render, const char *sort, struct value name);

struct value builtin_call(struct render *render, const struct builtin *builtin, struct value subject,
                          const struct arguments *arguments);

/* A function that remembers its subject. */
struct value builtin_bind(struct render *render, const struct builtin *method, struct value subject);

#endif
