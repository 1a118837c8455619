/* The last stage of an answer: takes what the parser finds, applies the stop strings, and hands the pieces over. */
#ifndef TENON_CORE_TEXT_ANSWER_PIECES_H
#define TENON_CORE_TEXT_ANSWER_PIECES_H

#include "text/answer/answer.h"
#include "text/answer/stops.h"
#include "text/answer/tools.h"

struct pieces {
    tenon_parsing parsing; /* first, so that the parser's pointer is one to this */
    struct answer_options options;
    struct tools tools;
    struct stops stops;

    uint32_t finish; /* once it is set, further pieces are dropped */
    bool has_call;

    tenon_status status; /* the first failure, */
    tenon_fault *fault;  /* and where the caller that is under way wants it described */

    tenon_bytes valid, ready;
};

/* `pieces` starts zeroed and needs pieces_free() either way. */
tenon_status pieces_start(struct pieces *pieces, const json_t *request, const struct answer_options *options,
                          tenon_fault *fault);

void pieces_free(struct pieces *pieces);

/* Hands over the text that might have been the start of a stop string. */
void pieces_release(struct pieces *pieces);

#endif
