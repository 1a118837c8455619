/* What one answer and a chat have in common: the request, and the reply as it streams. */
#ifndef TENON_TOOLS_CLI_ANSWER_H
#define TENON_TOOLS_CLI_ANSWER_H

#include <stdio.h>

#include "cli/job.h"

/* `content` is valid UTF-8. */
void append_message(json_t *messages, const char *role, struct text content);

/* A new array that holds the system message, if there is one. */
json_t *opening_messages(const struct job *job);

/* Starts a reply to `input`, the request's "messages" or "prompt", with the job's sampling options. */
bool answer_start(struct job *job, const char *field, json_t *input, tenon_reply **reply);

/* Prints the reply as it comes, and also to `copy` unless that is NULL. */
bool answer_stream(struct job *job, tenon_reply *reply, FILE *copy);

/* Chats on the terminal until the user leaves. */
bool chat(struct job *job);

#endif
