/* From the fields that dialects share to those of the library's request. */
#ifndef TENON_TOOLS_SERVER_GENERATION_SETTINGS_H
#define TENON_TOOLS_SERVER_GENERATION_SETTINGS_H

#include "server/http/exchange.h"

/* A count of tokens, where a negative one means no limit. */
void copy_max_tokens(struct exchange *exchange, const json_t *from, const char *name, json_t *request);

/* The same for reasoning. */
void copy_reasoning_budget(struct exchange *exchange, const json_t *from, const char *name, json_t *request);

/* The fields that every dialect may have in the library's spelling: sampling, stop strings, a grammar… It checks them,
 * and names the one that is wrong. Refuses the peers' samplers that tenon lacks, unless they are switched off. */
void copy_settings(struct exchange *exchange, const json_t *from, json_t *request);

/* Has a last message of the assistant's continued, as Anthropic and Ollama do. */
void continue_assistants_message(json_t *request);

void set_schema(json_t *request, json_t *schema);

void set_thinking(json_t *request, bool thinks);

/* An effort of "none" switches thinking off. `effort` may be NULL. */
void set_effort(json_t *request, json_t *effort);

#endif
