/* Carrying out an order: from the worker's events to the dialect's output. */
#ifndef TENON_TOOLS_SERVER_GENERATION_GENERATION_H
#define TENON_TOOLS_SERVER_GENERATION_GENERATION_H

#include "server/generation/answer.h"
#include "server/http/fields.h"
#include "server/models/calls.h"

/* Answers with the model that the body names, unless the exchange has failed. */
void generate(struct exchange *exchange, struct order order, const struct dialect *dialect);

/* {"text", "count" of tokens} of the prompt that generate() would use; NULL if the exchange has failed. */
const json_t *preview_order(struct exchange *exchange, struct order order);

#endif
