/* From "response_format", "grammar" and the tools to the grammar of a whole reply (docs/tools.md). */
#ifndef TENON_CORE_TEXT_ANSWER_CONSTRAINT_H
#define TENON_CORE_TEXT_ANSWER_CONSTRAINT_H

#include "text/answer/tools.h"
#include "text/chat/chat.h"
#include "text/grammar/grammar.h"

/* What the answer has to be. The JSON is the request's. */
struct answer_format {
    const char *field;    /* the one that says so; NULL if the answer is free */
    const json_t *gbnf;   /* a string, or NULL */
    const json_t *schema; /* with neither, any JSON object */
    const char *schema_path;
};

tenon_status answer_format_read(const json_t *request, struct answer_format *format, tenon_fault *fault);

struct constraint {
    const struct answer_format *format;
    const struct tools *tools;
    const tenon_parser *parser; /* NULL if the reply is nothing but its answer */
    const void *parser_state;
    uint32_t logit_count;
};

/* The request's field that constrains the reply, or NULL if none does. */
const char *constraint_field(const struct constraint *constraint);

tenon_status constraint_compile(const struct chat *chat, const struct constraint *constraint, struct grammar **grammar,
                                tenon_fault *fault);

#endif
