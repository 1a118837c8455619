/* Making texts. Every result lives until the test ends, and fail_allocation() spares it. */
#ifndef TENON_TESTS_SUPPORT_TEXTS_H
#define TENON_TESTS_SUPPORT_TEXTS_H

#include "sdk/bytes.h"

/* Zeroed, with a NUL after it. */
void *kept_room(size_t bytes);

const char *format_text(const char *format, ...) TENON_PRINTF(1, 2);
const char *keep_and_free(tenon_bytes *text);
const char *repeated(const char *text, size_t count);
const char *replaced(const char *text, char from, char to);

/* With " in place of each `, so that JSON in a test needs no backslashes. */
const char *quoted(const char *text);

#endif
