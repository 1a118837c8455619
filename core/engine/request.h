/* The JSON request of <tenon/reply.h>. */
#ifndef TENON_CORE_ENGINE_REQUEST_H
#define TENON_CORE_ENGINE_REQUEST_H

#include <jansson.h>

#include "text/sampler.h"

struct reply_settings {
    struct sampling sampling;
    uint32_t max_tokens;
};

/* `*request` is an object, which the caller owns. */
tenon_status request_parse(const char *text, uint64_t length, json_t **request, tenon_fault *fault);

/* Overwrites the settings that the request gives. Refuses a field that a reply would not honour. */
tenon_status request_read_settings(json_t *request, struct reply_settings *settings, tenon_fault *fault);

/* NULL if the field is absent or null. */
json_t *request_field(const json_t *request, const char *name);

#endif
