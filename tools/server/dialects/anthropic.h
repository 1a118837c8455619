/* Reading a request of Anthropic's Messages dialect. */
#ifndef TENON_TOOLS_SERVER_DIALECTS_ANTHROPIC_H
#define TENON_TOOLS_SERVER_DIALECTS_ANTHROPIC_H

#include "server/generation/generation.h"

struct order read_anthropic_request(struct exchange *exchange);

#endif
