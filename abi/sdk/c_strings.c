#include "sdk/c_strings.h"

#include <string.h>

bool tenon_starts_with(const char *string, const char *start)
{
    return strncmp(string, start, strlen(start)) == 0;
}

bool tenon_ends_with(const char *string, const char *end)
{
    const size_t length = strlen(string);
    return length >= strlen(end) && strcmp(string + length - strlen(end), end) == 0;
}

bool tenon_is_listed(const char *const *list, const char *string)
{
    while (*list && strcmp(*list, string) != 0)
        list++;
    return *list != NULL;
}

bool tenon_mentions_any(const char *string, const char *const *parts)
{
    while (*parts && !strstr(string, *parts))
        parts++;
    return *parts != NULL;
}

int tenon_compare_strings(const void *first, const void *second)
{
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}
