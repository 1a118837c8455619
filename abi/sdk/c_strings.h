/* Questions about C strings. A list of them ends with NULL. */
#ifndef TENON_SDK_C_STRINGS_H
#define TENON_SDK_C_STRINGS_H

#include <stdbool.h>

bool tenon_starts_with(const char *string, const char *start);
bool tenon_ends_with(const char *string, const char *end);

bool tenon_is_listed(const char *const *list, const char *string);

/* Whether any of `parts` occurs in it. */
bool tenon_mentions_any(const char *string, const char *const *parts);

/* For qsort() and bsearch() on an array of strings. */
int tenon_compare_strings(const void *first, const void *second);

#endif
