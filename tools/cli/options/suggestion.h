/* Finds the word that the user probably meant. */
#ifndef TENON_TOOLS_CLI_OPTIONS_SUGGESTION_H
#define TENON_TOOLS_CLI_OPTIONS_SUGGESTION_H

#include "common/pool.h"

struct suggestion {
    const char *typed;
    const char *best;
    size_t distance;
};

void suggestion_consider(struct suggestion *suggestion, const char *candidate);

/* "; did you mean WORD?", or "" if nothing came close. */
const char *suggestion_text(const struct suggestion *suggestion, struct pool *pool);

#endif
