/* The JSON request of <tenon/reply.h>. */
#ifndef TENON_CORE_ENGINE_REPLIES_REQUEST_H
#define TENON_CORE_ENGINE_REPLIES_REQUEST_H

#include <stdbool.h>

#include <jansson.h>

#include "sdk/fault.h"

#define MOST_TOP_LOGPROBS 256

/* What is left once the chat and the sampler have read their fields. */
struct reply_settings {
    uint32_t max_tokens;
    uint32_t context_length; /* counts only if it is less than the context's */
    uint32_t reasoning_budget;
    uint32_t top_logprobs;
    bool scores_reply;
    bool scores_prompt;
    bool ignores_stops;
    bool reuses_prefix;
};

/* `*request` is an object, which the caller owns. */
tenon_status request_parse(const char *text, uint64_t length, json_t **request, tenon_fault *fault);

/* Appends a message of the user's to the request's, which may have none. */
tenon_status request_add_message(json_t *request, const char *message, uint64_t length, tenon_fault *fault);

/* Also refuses a field that nothing would honour. */
tenon_status request_read_settings(json_t *request, struct reply_settings *settings, tenon_fault *fault);

#endif
