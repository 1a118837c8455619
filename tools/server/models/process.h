/* A worker process. Plugins and drivers run only in those, so that a crash in one cannot end the server. */
#ifndef TENON_TOOLS_SERVER_MODELS_PROCESS_H
#define TENON_TOOLS_SERVER_MODELS_PROCESS_H

#include <sys/types.h>

#include "common/failure.h"
#include "server/models/channel.h"

struct process {
    pid_t id; /* 0 if it never started */
    bool has_ended;
    int status;
    struct channel control;
};

/* Starts `tenon worker` with the server's own options, and sends it `task`, which it takes over. */
bool process_start(struct process *process, char *const *words, json_t *task, struct failure *failure);

bool process_has_ended(struct process *process);

/* For one that has closed a channel unasked: how it ended, such as "Segmentation fault". */
const char *process_fate(struct process *process, struct pool *pool);

/* Returns once its memory is free. */
void process_stop(struct process *process);

#endif
