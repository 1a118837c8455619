/* What OpenAI's routes share, and lend to others. */
#ifndef TENON_TOOLS_SERVER_DIALECTS_OPENAI_H
#define TENON_TOOLS_SERVER_DIALECTS_OPENAI_H

#include "server/generation/generation.h"

/* The body's messages and all that bears on their prompt. */
void read_openai_chat(struct exchange *exchange, struct order *order);

/* The fields that chat completions and completions both have. */
void read_openai_settings(struct exchange *exchange, struct order *order);

const char *openai_finish_reason(const struct answer *answer);

/* Sends a choice, which it takes over, as a chunk; without a stream, keeps it for the end. */
void add_choice(struct answer *answer, const char *object, const char *id_prefix, json_t *choice, bool is_final);

/* [{"token", "logprob", "bytes", "top_logprobs": [the first three]}] for the tokens since the last call. */
json_t *take_logprobs(struct answer *answer);

#endif
