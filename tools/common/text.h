/* Small questions about strings. */
#ifndef TENON_TOOLS_COMMON_TEXT_H
#define TENON_TOOLS_COMMON_TEXT_H

#include <stdbool.h>
#include <stdint.h>

#include "common/pool.h"

#define BLANKS " \t\r\n"

/* Followed by a NUL, but may hold others. */
struct text {
    const char *data;
    size_t length;
};

struct text text_of(const char *string);

/* A zeroed one is empty. A copy may be read, but only one of the two may grow. */
struct texts {
    const char **list;
    size_t count;
};

void texts_add(struct texts *texts, const char *text, struct pool *pool);

/* What follows `prefix`, in any case, or NULL if `string` starts otherwise. */
const char *after_prefix(const char *string, const char *prefix);

/* In any case. */
bool has_suffix(const char *string, const char *suffix);

/* The length of the valid UTF-8 character that starts `bytes`, or 0. `available` is at least 1. */
size_t character_length(const char *bytes, size_t available);

/* The value of an environment variable; NULL if it is unset or empty. */
const char *setting(const char *name);

/* Such as "269.1 MB". */
struct size_text {
    char text[16];
};
struct size_text describe_size(uint64_t bytes);

#endif
