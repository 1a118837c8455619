/* The system prompt, parameters and adapter that a model of Ollama's comes with. */
#ifndef TENON_TOOLS_CLI_OPTIONS_STORED_H
#define TENON_TOOLS_CLI_OPTIONS_STORED_H

#include "cli/job.h"

/* Fills in what the command line leaves open, if MODEL is such a model. */
void adopt_stored_settings(struct job *job, enum command_bit command);

#endif
