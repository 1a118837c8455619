#include "engine/request.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "sdk/checked.h"
#include "sdk/fault.h"

#define REQUEST_REMEDY "correct the request"

static const char *const known_fields[] = {
    "messages",
    "tools",
    "chat_template_kwargs",
    "reasoning_effort",
    "add_generation_prompt",
    "prompt",
    "max_tokens",
    "temperature",
    "top_k",
    "top_p",
    "min_p",
    "seed",
};

tenon_status request_parse(const char *text, uint64_t length, json_t **request, tenon_fault *fault)
{
    json_error_t error;
    *request = json_loadb(text, length, JSON_ALLOW_NUL, &error);
    if (!*request && json_error_code(&error) == json_error_out_of_memory)
        return tenon_fail_memory(fault, "the request");
    if (!*request)
        return tenon_fail(fault, TENON_ERR_INVALID, REQUEST_REMEDY, "the request is not JSON: line %d, column %d: %s",
                          error.line, error.column, error.text);
    if (json_is_object(*request))
        return TENON_OK;
    json_decref(*request);
    *request = NULL;
    return tenon_fail(fault, TENON_ERR_INVALID, REQUEST_REMEDY, "the request is not a JSON object");
}

json_t *request_field(const json_t *request, const char *name)
{
    json_t *field = json_object_get(request, name);
    return json_is_null(field) ? NULL : field;
}

static tenon_status check_names(json_t *request, tenon_fault *fault)
{
    for (void *entry = json_object_iter(request); entry; entry = json_object_iter_next(request, entry)) {
        const char *name = json_object_iter_key(entry);
        size_t i = 0;
        while (i < TENON_COUNT(known_fields) && strcmp(known_fields[i], name) != 0)
            i++;
        if (i == TENON_COUNT(known_fields))
            return tenon_fail(fault, TENON_ERR_INVALID, "leave it out", "the request's field \"%s\" is not supported",
                              name);
    }
    if (!request_field(request, "messages") == !request_field(request, "prompt"))
        return tenon_fail(fault, TENON_ERR_INVALID, REQUEST_REMEDY,
                          "a request needs either \"messages\" or \"prompt\"");
    if (request_field(request, "prompt") && !json_is_string(request_field(request, "prompt")))
        return tenon_fail(fault, TENON_ERR_INVALID, REQUEST_REMEDY, "\"prompt\" must be a string");
    return TENON_OK;
}

static tenon_status read_real(const json_t *request, const char *name, float *number, tenon_fault *fault)
{
    const json_t *field = request_field(request, name);
    if (!field)
        return TENON_OK;
    if (!json_is_number(field) || fabs(json_number_value(field)) > FLT_MAX)
        return tenon_fail(fault, TENON_ERR_INVALID, REQUEST_REMEDY, "\"%s\" must be a number", name);
    *number = (float)json_number_value(field);
    return TENON_OK;
}

static tenon_status read_count(const json_t *request, const char *name, uint32_t *count, tenon_fault *fault)
{
    const json_t *field = request_field(request, name);
    if (!field)
        return TENON_OK;
    if (!json_is_integer(field) || json_integer_value(field) < 0)
        return tenon_fail(fault, TENON_ERR_INVALID, REQUEST_REMEDY, "\"%s\" must be a whole number, 0 or more", name);
    *count = (uint32_t)tenon_min((uint64_t)json_integer_value(field), UINT32_MAX);
    return TENON_OK;
}

tenon_status request_read_settings(json_t *request, struct reply_settings *settings, tenon_fault *fault)
{
    struct sampling *sampling = &settings->sampling;
    TENON_TRY(check_names(request, fault));
    TENON_TRY(read_count(request, "max_tokens", &settings->max_tokens, fault));
    TENON_TRY(read_real(request, "temperature", &sampling->temperature, fault));
    TENON_TRY(read_count(request, "top_k", &sampling->top_k, fault));
    TENON_TRY(read_real(request, "top_p", &sampling->top_p, fault));
    TENON_TRY(read_real(request, "min_p", &sampling->min_p, fault));

    const json_t *seed = request_field(request, "seed");
    if (seed && !json_is_integer(seed))
        return tenon_fail(fault, TENON_ERR_INVALID, REQUEST_REMEDY, "\"seed\" must be a whole number");
    if (seed)
        sampling->seed = (uint64_t)json_integer_value(seed);
    return TENON_OK;
}
