/* Reading a request of OpenAI's Responses dialect. */
#ifndef TENON_TOOLS_SERVER_DIALECTS_RESPONSES_H
#define TENON_TOOLS_SERVER_DIALECTS_RESPONSES_H

#include "server/generation/generation.h"

struct order read_responses_request(struct exchange *exchange);

/* Sets the call's "name", and its "namespace" if the request has `tool` in one. */
void name_responses_call(const struct exchange *exchange, const char *tool, json_t *call);

#endif
