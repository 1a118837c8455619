/* Matching names against a user's regular expression. */
#ifndef TENON_CORE_FILES_PATTERN_H
#define TENON_CORE_FILES_PATTERN_H

#include <stdbool.h>

#include <tenon/plugin/plugin.h>

/* Whether any part of `name` matches. */
tenon_status pattern_matches(const char *pattern, const char *name, bool *matches, tenon_fault *fault);

#endif
