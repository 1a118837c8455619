/* Line editing with a history, in UTF-8. */
#ifndef TENON_TOOLS_CLI_COMMANDS_RUN_EDITOR_H
#define TENON_TOOLS_CLI_COMMANDS_RUN_EDITOR_H

#include <stdbool.h>
#include <stdio.h>

#include <histedit.h>

#include "common/pool.h"

struct editor {
    EditLine *line;
    History *history;
    FILE *screen;
    bool continuing;
};

/* The editor must stay where it is until it is closed. */
void editor_open(struct editor *editor);

/* One message: a line, and the next for as long as one ends in a backslash. Ctrl-C drops the message and gives "".
 * NULL at the end of input. */
const char *editor_read(struct editor *editor, struct pool *pool);

void editor_close(struct editor *editor);

#endif
