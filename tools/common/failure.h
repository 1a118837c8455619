/* Why something could not be done, and what to do about it. */
#ifndef TENON_TOOLS_COMMON_FAILURE_H
#define TENON_TOOLS_COMMON_FAILURE_H

#include <stdbool.h>

#include "common/pool.h"

struct failure {
    char *cause;
    char *remedy;
    bool usage; /* the command line itself is wrong */
};

/* Each replaces what `failure` held, which the arguments may point into, and returns false. */
bool fail(struct failure *failure, const char *remedy, const char *format, ...) PRINTF_LIKE(3, 4);
bool fail_usage(struct failure *failure, const char *format, ...) PRINTF_LIKE(2, 3);

/* "cannot ACTION PATH", with the reason and the remedy for errno. */
bool fail_system(struct failure *failure, const char *action, const char *path);

void failure_clear(struct failure *failure);

#endif
