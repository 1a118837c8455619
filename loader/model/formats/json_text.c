#include "model/formats/json_text.h"

#include <inttypes.h>

#include "model/limits.h"
#include "sdk/fault.h"

tenon_status json_text_parse(const char *path, const char *text, size_t length, unsigned flags, json_t **object,
                             tenon_fault *fault)
{
    *object = NULL;
    if (length > MOST_JSON_BYTES)
        return tenon_fail(fault, TENON_ERR_LIMIT, "check that it is the right file",
                          "%s has %zu bytes of JSON, and the limit is %" PRIu64, path, length, MOST_JSON_BYTES);
    struct json_trouble trouble;
    json_t *value = json_read(text, length, flags | READ_AS_PYTHON | READ_HUGE_INTEGERS, &trouble);
    if (json_is_object(value) || (value && (flags & READ_ANY_VALUE))) {
        *object = value;
        return TENON_OK;
    }
    if (value) {
        json_decref(value);
        return tenon_fail(fault, TENON_ERR_DAMAGED, "download the file again", "%s is JSON, but not an object", path);
    }
    if (trouble.kind == JSON_NO_MEMORY)
        return tenon_fail_memory(fault, path);
    if (trouble.kind == JSON_TOO_MANY_VALUES)
        return tenon_fail(fault, TENON_ERR_LIMIT, "check that it is the right file",
                          "%s has more JSON values than the limit of %" PRIu64, path, MOST_JSON_VALUES);
    return tenon_fail(fault, TENON_ERR_DAMAGED, "correct the file, or download it again",
                      "%s is %s (line %zu, column %zu: %s)", path,
                      trouble.kind == JSON_CUT_SHORT ? "incomplete JSON" : "not valid JSON", trouble.line,
                      trouble.column, trouble.what);
}
