/* Every command's name and help. */
#ifndef TENON_TOOLS_CLI_COMMANDS_TABLE_H
#define TENON_TOOLS_CLI_COMMANDS_TABLE_H

#include "cli/job.h"

struct command {
    const char *name;
    enum command_bit bit;
    bool (*perform)(struct job *job);
    const char *operands;
    const char *summary; /* NULL for a command that is not listed */
    const char *details;
};

/* The last has no name. */
extern const struct command command_table[];

#endif
