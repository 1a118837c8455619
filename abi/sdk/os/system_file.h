/* The small text files under /proc and /sys. One that cannot be opened reads as empty. */
#ifndef TENON_SDK_OS_SYSTEM_FILE_H
#define TENON_SDK_OS_SYSTEM_FILE_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define TENON_LINE_BYTES PATH_MAX

/* May give NULL, which the next two accept. */
FILE *tenon_open_system_file(const char *folder, const char *name);
bool tenon_read_system_line(FILE *file, char line[TENON_LINE_BYTES]);
void tenon_close_system_file(FILE *file);

/* What follows `key` and its separator, on the first line that starts with it; NULL if none does. */
const char *tenon_read_system_entry(const char *folder, const char *name, const char *key, char line[TENON_LINE_BYTES]);

/* "max" and "-1", which mean no limit, are not numbers. Accepts NULL. */
uint64_t tenon_system_number_or(const char *text, uint64_t fallback);
uint64_t tenon_read_system_number(const char *folder, const char *name, const char *key, uint64_t fallback);

#endif
