#include "files/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "sdk/fault.h"

static tenon_status refuse(const char *pattern, int error, tenon_fault *fault)
{
    if (error == PCRE2_ERROR_NOMEMORY || error == PCRE2_ERROR_HEAP_FAILED)
        return tenon_fail_memory(fault, "a regular expression");
    PCRE2_UCHAR reason[128];
    pcre2_get_error_message(error, reason, sizeof reason);
    return tenon_fail(fault, TENON_ERR_INVALID, "correct it, or make it simpler",
                      "the regular expression \"%.200s\" cannot be used: %s", pattern, (const char *)reason);
}

tenon_status pattern_matches(const char *pattern, const char *name, bool *matches, tenon_fault *fault)
{
    int result = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, 0, &result, &offset, NULL);
    if (!code)
        return refuse(pattern, result, fault);
    pcre2_match_data *match = pcre2_match_data_create(1, NULL);
    result =
        match ? pcre2_match(code, (PCRE2_SPTR)name, PCRE2_ZERO_TERMINATED, 0, 0, match, NULL) : PCRE2_ERROR_NOMEMORY;
    pcre2_match_data_free(match);
    pcre2_code_free(code);
    *matches = result >= 0;
    return result >= 0 || result == PCRE2_ERROR_NOMATCH ? TENON_OK : refuse(pattern, result, fault);
}
