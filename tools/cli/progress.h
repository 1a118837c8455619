/* A progress bar on standard error, if that is a terminal and the work takes long enough to need one. */
#ifndef TENON_TOOLS_CLI_PROGRESS_H
#define TENON_TOOLS_CLI_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

enum progress_unit { PROGRESS_BYTES, PROGRESS_TOKENS };

struct progress {
    double started; /* 0 between tasks */
    double updated;
    uint64_t done_at_start;
    bool visible;
};

/* The bar goes away when `done` reaches `total`. */
void progress_show(struct progress *progress, const char *label, enum progress_unit unit, uint64_t done,
                   uint64_t total);

void progress_end(struct progress *progress);

#endif
