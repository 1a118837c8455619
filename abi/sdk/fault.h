/* Describing failures and fallbacks. */
#ifndef TENON_SDK_FAULT_H
#define TENON_SDK_FAULT_H

#include <stdarg.h>
#include <stddef.h>

#include <tenon/plugin/plugin.h>

#include "sdk/remedies.h"

#define TENON_PRINTF(format_index, first_index) __attribute__((format(printf, format_index, first_index)))

#define TENON_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Returns from the calling function unless `call` gives TENON_OK. */
#define TENON_TRY(call)                                                                                                \
    do {                                                                                                               \
        const tenon_status tried_status = (call);                                                                      \
        if (tried_status != TENON_OK)                                                                                  \
            return tried_status;                                                                                       \
    } while (0)

/* Fills in `fault`. Both texts start in lower case and have no full stop. Whatever a file put into them
 * comes out as valid UTF-8 without control characters, line breaks aside, and cut to fit. */
void tenon_fault_set(tenon_fault *fault, tenon_status code, const char *remedy, const char *cause_format, ...)
    TENON_PRINTF(4, 5);
void tenon_fault_set_list(tenon_fault *fault, tenon_status code, const char *remedy, const char *cause_format,
                          va_list arguments) TENON_PRINTF(4, 0);

/* tenon_fault_set() as an expression that gives `code`. A macro, so that analysers see the result. */
#define tenon_fail(fault, code, ...) (tenon_fault_set((fault), (code), __VA_ARGS__), (tenon_status)(code))

/* `what` completes "out of memory for". */
static inline tenon_status tenon_fail_memory(tenon_fault *fault, const char *what)
{
    return tenon_fail(fault, TENON_ERR_NO_MEMORY, "free some memory, or use a smaller model or context",
                      "out of memory for %s", what);
}

/* Puts "PLACE: " before the cause. */
void tenon_fault_locate(tenon_fault *fault, const char *place_format, ...) TENON_PRINTF(2, 3);

/* For a fault that other code wrote, whose texts may lack their NULs. */
void tenon_fault_terminate(tenon_fault *fault);

/* Tells the host of a fallback or a warning. `core` may be NULL. */
void tenon_notice(const tenon_core *core, const char *format, ...) TENON_PRINTF(2, 3);

#endif
