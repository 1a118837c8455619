#include "engine/results.h"

#include "sdk/os/memory.h"

struct tenon_error {
    tenon_fault fault;
};

struct tenon_text {
    tenon_bytes bytes;
};

static const tenon_error no_memory_for_error = {
    {TENON_ERR_NO_MEMORY, "out of memory while describing an error", "free some memory"}};

tenon_status conclude(tenon_status status, const tenon_fault *fault, tenon_error **error)
{
    if (status == TENON_OK || !error)
        return status;
    *error = tenon_allocate(1, sizeof **error);
    if (!*error) {
        *error = (tenon_error *)&no_memory_for_error;
        return TENON_ERR_NO_MEMORY;
    }
    (*error)->fault = *fault;
    (*error)->fault.code = status;
    return status;
}

tenon_status refuse_null(const char *function, tenon_error **error)
{
    tenon_fault fault;
    return conclude(tenon_fail(&fault, TENON_ERR_INVALID, "pass NULL only where the function's comment allows it",
                               "%s was given a NULL pointer", function),
                    &fault, error);
}

tenon_status tenon_error_code(const tenon_error *error)
{
    return error ? error->fault.code : TENON_OK;
}

const char *tenon_error_cause(const tenon_error *error)
{
    return error ? error->fault.cause : "";
}

const char *tenon_error_remedy(const tenon_error *error)
{
    return error ? error->fault.remedy : "";
}

void tenon_error_free(tenon_error *error)
{
    if (error != &no_memory_for_error)
        tenon_free(error);
}

tenon_status text_from_bytes(tenon_bytes *bytes, tenon_text **text, tenon_fault *fault)
{
    *text = bytes->failed ? NULL : tenon_allocate(1, sizeof **text);
    if (!*text) {
        tenon_bytes_free(bytes);
        return tenon_fail_memory(fault, "the result");
    }
    (*text)->bytes = *bytes;
    *bytes = (tenon_bytes){0};
    return TENON_OK;
}

static int append_json(const char *piece, size_t length, void *bytes)
{
    return tenon_bytes_append(bytes, piece, length) ? 0 : -1;
}

tenon_status text_from_json(json_t *json, tenon_text **text, tenon_fault *fault)
{
    tenon_bytes bytes = {0};
    if (!json || json_dump_callback(json, append_json, &bytes, 0) != 0)
        bytes.failed = true;
    json_decref(json);
    return text_from_bytes(&bytes, text, fault);
}

const char *tenon_text_data(const tenon_text *text)
{
    return text ? tenon_bytes_string(&text->bytes) : "";
}

uint64_t tenon_text_length(const tenon_text *text)
{
    return text ? text->bytes.length : 0;
}

void tenon_text_free(tenon_text *text)
{
    if (text)
        tenon_bytes_free(&text->bytes);
    tenon_free(text);
}
