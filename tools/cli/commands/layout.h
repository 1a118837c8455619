/* Laying out the library's JSON reports for reading. */
#ifndef TENON_TOOLS_CLI_COMMANDS_LAYOUT_H
#define TENON_TOOLS_CLI_COMMANDS_LAYOUT_H

#include "cli/job.h"

/* One line, whatever the file's strings hold. */
void print_line(struct pool *pool, const char *format, ...) PRINTF_LIKE(2, 3);

/* The width of a column, grown to hold `name` unless that is very long. */
int widen(int width, const char *name);

/* For the strings that these objects have under `key`. */
int column_width(const json_t *objects, const char *key);

/* With commas. */
const char *join(struct pool *pool, const json_t *names);

/* Prints a report, which it frees: as it is with --json, otherwise through `print_readable`. */
bool present(struct job *job, tenon_text *text, void (*print_readable)(struct job *, const json_t *));

#endif
