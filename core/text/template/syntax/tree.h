/* The tree that a template is parsed into. Sequences of nodes are linked through `next`. */
#ifndef TENON_CORE_TEXT_TEMPLATE_SYNTAX_TREE_H
#define TENON_CORE_TEXT_TEMPLATE_SYNTAX_TREE_H

#include "sdk/arena.h"
#include "text/template/values/operators.h"

/* Each kind with the fields that it uses. */
enum syntax_kind {
    SYNTAX_CONSTANT,    /* value */
    SYNTAX_NAME,        /* value */
    SYNTAX_LIST,        /* items */
    SYNTAX_TUPLE,       /* items */
    SYNTAX_DICT,        /* items: keys and values in turn */
    SYNTAX_ATTRIBUTE,   /* subject.value */
    SYNTAX_ITEM,        /* subject[items] */
    SYNTAX_SLICE,       /* subject[items: start, stop, step] */
    SYNTAX_CALL,        /* subject(items) */
    SYNTAX_FILTER,      /* subject | value(items), and builtin unless there is none of that name */
    SYNTAX_TEST,        /* subject is value(items), and likewise */
    SYNTAX_NOT,         /* subject */
    SYNTAX_SIGN,        /* operation subject */
    SYNTAX_CHAIN,       /* subject, then each of the items, which are operands, from left to right */
    SYNTAX_COMPARISON,  /* likewise, but as in a < b < c */
    SYNTAX_OPERAND,     /* operation subject */
    SYNTAX_CONDITIONAL, /* subject if condition else otherwise */
    SYNTAX_CAPTURE,     /* what body prints */
    SYNTAX_MACRO,       /* value(items, which are keywords) body, and special_names */
    SYNTAX_KEYWORD,     /* value=subject; a parameter may lack the subject */
    SYNTAX_SPREAD,      /* *subject */
    SYNTAX_SPREAD_DICT, /* **subject */

    SYNTAX_OUTPUT, /* subject */
    SYNTAX_IF,     /* items, which are branches */
    SYNTAX_BRANCH, /* condition, unless it is the else, and body */
    SYNTAX_FOR,    /* target in subject if condition, body, otherwise, and recursive */
    SYNTAX_SET,    /* target = subject */
    SYNTAX_WITH,   /* items, which are sets, and body */
    SYNTAX_BREAK,
    SYNTAX_CONTINUE
};

/* A macro takes these only if its body mentions them. */
enum special_name { USES_VARARGS = 1, USES_KWARGS = 2, USES_CALLER = 4 };

struct syntax {
    enum syntax_kind kind;
    enum operation operation;
    uint32_t line;
    uint8_t special_names;
    bool recursive;
    struct value value;
    const struct builtin *builtin;
    struct syntax *subject;
    struct syntax *items;
    struct syntax *target;
    struct syntax *condition;
    struct syntax *body;
    struct syntax *otherwise;
    struct syntax *next;
};

/* The template's statements, in `arena` and on the render's heap. Not to be used if the render has failed. */
const struct syntax *syntax_parse(struct render *render, tenon_arena *arena, const char *source, size_t length);

#endif
