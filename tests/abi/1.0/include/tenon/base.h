/* Statuses, errors and the conventions that every other header follows.
 *
 * - Text is UTF-8 with an explicit length. Names and paths, which cannot hold a NUL, end in one.
 * - A struct that starts with `size` can grow. Set `size` to its sizeof and zero what you don't
 *   use: zero means the default. A non-zero tail that the receiver doesn't know is refused.
 *   A member called `reserved` is zero. A struct that the library hands out may be longer than yours.
 * - A function that takes `tenon_error **error` stores an error there when it fails, unless `error`
 *   is NULL. The error is the caller's to pass to tenon_error_free().
 * - A callback that calls back into its own model gets TENON_ERR_BUSY. It must not free that model's replies.
 * - No function keeps a pointer that it is given, unless it says so.
 * - The tag at the end of a comment says which threads may call the function. */
#ifndef TENON_BASE_H
#define TENON_BASE_H

#include <stdint.h>

#ifdef __cplusplus
#define TENON_API extern "C" __attribute__((visibility("default")))
#else
#define TENON_API __attribute__((visibility("default")))
#endif

/* Rises by one with each release that adds to these headers. Nothing in them is ever changed or removed. */
#define TENON_ABI_REVISION 1

/* For a count where 0 means the default, and none is wanted. */
#define TENON_ZERO 0xFFFFFFFFu

/* Later releases may add codes: treat an unknown one as a failure. */
typedef int32_t tenon_status;
enum {
    TENON_OK = 0,
    TENON_ERR_INVALID = 1,     /* an argument or a request is wrong */
    TENON_ERR_NO_MEMORY = 2,   /* an allocation failed, or the plan does not fit */
    TENON_ERR_IO = 3,          /* the operating system refused */
    TENON_ERR_NOT_FOUND = 4,   /* no such file, device or plugin */
    TENON_ERR_DAMAGED = 5,     /* a file contradicts its format or itself */
    TENON_ERR_UNSUPPORTED = 6, /* well formed, but nothing that is installed can run it */
    TENON_ERR_TOO_SMALL = 7,   /* the caller's buffer is; the function says how much it needs */
    TENON_ERR_LIMIT = 8,       /* beyond the context or another stated limit */
    TENON_ERR_CANCELLED = 9,   /* the caller asked for it */
    TENON_ERR_PLUGIN = 10,     /* a plugin broke its contract */
    TENON_ERR_DEVICE = 11,     /* a device or its driver failed */
    TENON_ERR_BUSY = 12        /* another call or a reply is using it */
};

/* The library's release, such as "1.0.0". [any thread] */
TENON_API const char *tenon_version(void);

/* The TENON_ABI_REVISION that the library was built with. [any thread] */
TENON_API uint32_t tenon_abi_revision(void);

typedef struct tenon_error tenon_error;

/* The status that the failed call returned; TENON_OK for NULL. [any thread] */
TENON_API tenon_status tenon_error_code(const tenon_error *error);

/* What went wrong, with names and numbers. Never NULL; lives as long as `error`. [any thread] */
TENON_API const char *tenon_error_cause(const tenon_error *error);

/* What to do about it. Never NULL; lives as long as `error`. [any thread] */
TENON_API const char *tenon_error_remedy(const tenon_error *error);

/* Accepts NULL. [any thread] */
TENON_API void tenon_error_free(tenon_error *error);

/* Text that the library made for the caller: a report, a prompt. */
typedef struct tenon_text tenon_text;

/* The bytes, followed by a NUL that the length leaves out. They live as long as `text`. [any thread] */
TENON_API const char *tenon_text_data(const tenon_text *text);

/* [any thread] */
TENON_API uint64_t tenon_text_length(const tenon_text *text);

/* Accepts NULL. [any thread] */
TENON_API void tenon_text_free(tenon_text *text);

#endif
