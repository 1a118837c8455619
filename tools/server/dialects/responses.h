/* Reading a request of OpenAI's Responses dialect. */
#ifndef TENON_TOOLS_SERVER_DIALECTS_RESPONSES_H
#define TENON_TOOLS_SERVER_DIALECTS_RESPONSES_H

#include "server/generation.h"

struct order read_responses_request(struct exchange *exchange);

#endif
