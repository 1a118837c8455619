/* The images of a request, in the order in which its messages show them. */
#ifndef TENON_TOOLS_CLI_COMMANDS_RUN_PICTURES_H
#define TENON_TOOLS_CLI_COMMANDS_RUN_PICTURES_H

#include "cli/job.h"

/* Decodes a file for the open model, and adds it to the job's images. */
bool attach_picture(struct job *job, const char *path);

/* The same for each --image. */
bool attach_given_pictures(struct job *job);

/* Forgets all but the first `count`. */
void keep_pictures(struct job *job, size_t count);

/* A user's message that shows the next `picture_count` images before its text. */
void append_question(json_t *messages, struct text question, size_t picture_count);

#endif
