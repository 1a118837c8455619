#include "support/texts.h"

#include <stdio.h>
#include <string.h>

#include <criterion/criterion.h>

#include "sdk/arena.h"
#include "support/allocations.h"

/* Criterion gives each test its own process. */
static tenon_arena kept;

void *kept_room(size_t bytes)
{
    const long pending = suspend_allocation_failure();
    void *room = tenon_arena_allocate(&kept, bytes + 1, 1);
    resume_allocation_failure(pending);
    cr_assert_not_null(room);
    return room;
}

const char *format_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);

    char *text = kept_room(length);
    va_start(arguments, format);
    vsnprintf(text, length + 1, format, arguments);
    va_end(arguments);
    return text;
}

const char *keep_and_free(tenon_bytes *text)
{
    const char *copy = format_text("%s", tenon_bytes_string(text));
    tenon_bytes_free(text);
    return copy;
}

const char *repeated(const char *text, size_t count)
{
    const size_t length = strlen(text);
    char *copies = kept_room(count * length);
    for (size_t i = 0; i < count * length; i++)
        copies[i] = text[i % length];
    return copies;
}

const char *replaced(const char *text, char from, char to)
{
    char *copy = (char *)format_text("%s", text);
    for (char *at = strchr(copy, from); at; at = strchr(at + 1, from))
        *at = to;
    return copy;
}

const char *quoted(const char *text)
{
    return replaced(text, '`', '"');
}
