/* What one answer and a chat have in common: the reply as it streams. */
#ifndef TENON_TOOLS_CLI_COMMANDS_RUN_ANSWER_H
#define TENON_TOOLS_CLI_COMMANDS_RUN_ANSWER_H

#include <stdio.h>

#include "cli/job.h"

struct answer {
    FILE *text_copy, *reasoning_copy; /* may be NULL */
    uint32_t cut_tokens;
};

bool answer_start(struct job *job, const json_t *request, tenon_reply **reply);

/* Prints the reply as it comes, its reasoning to standard error. */
bool answer_stream(struct job *job, tenon_reply *reply, struct answer *answer);

/* Chats on the terminal until the user leaves. `request` is from read_request(). */
bool chat(struct job *job, json_t *request);

#endif
