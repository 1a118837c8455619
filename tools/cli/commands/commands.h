/* The commands. Each returns false with the job's failure set. */
#ifndef TENON_TOOLS_CLI_COMMANDS_COMMANDS_H
#define TENON_TOOLS_CLI_COMMANDS_COMMANDS_H

#include "cli/job.h"

bool command_run(struct job *job);
bool command_serve(struct job *job);
bool command_worker(struct job *job);
bool command_pull(struct job *job);
bool command_list(struct job *job);
bool command_cp(struct job *job);
bool command_rm(struct job *job);
bool command_show(struct job *job);
bool command_check(struct job *job);
bool command_convert(struct job *job);
bool command_quantize(struct job *job);
bool command_plugins(struct job *job);
bool command_devices(struct job *job);
bool command_plan(struct job *job);
bool command_embed(struct job *job);
bool command_tokenize(struct job *job);
bool command_template(struct job *job);
bool command_logits(struct job *job);
bool command_perplexity(struct job *job);
bool command_bench(struct job *job);
bool command_completions(struct job *job);
bool command_man(struct job *job);

/* Leaves `*kind` as it is without --pooling. */
bool read_pooling(struct job *job, uint32_t *kind);

#endif
