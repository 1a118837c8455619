/* Everything that the user reads. Text from files, models and servers never reaches a terminal as control codes. */
#ifndef TENON_TOOLS_CLI_TERMINAL_H
#define TENON_TOOLS_CLI_TERMINAL_H

#include <stdio.h>

#include "common/failure.h"
#include "common/text.h"

/* Whether standard error is a terminal that can redraw a line. */
bool stderr_can_redraw(void);

/* Spells control codes and broken characters as \xNN. Line breaks and tabs stay, unless `one_line`. */
void print_escaped(FILE *stream, struct text text, bool one_line);

/* To standard output: escaped on a terminal, else byte for byte. */
void print_result(struct text text);

/* To standard error at once: escaped, and dim on a terminal. */
void print_aside(struct text text);

/* To standard output, with a final line break. */
void print_json(const json_t *value);

/* Fails if anything that was printed to standard output could not be written. */
bool flush_results(struct failure *failure);

/* To standard error. */
void print_notice(const char *format, ...) PRINTF_LIKE(1, 2);
void print_failure(const struct failure *failure);

#endif
