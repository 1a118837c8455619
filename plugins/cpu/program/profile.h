/* Time per operation, as worker 0 sees it, for TENON_CPU_PROFILE. Prompts and generation are counted apart. */
#ifndef TENON_CPU_PROGRAM_PROFILE_H
#define TENON_CPU_PROGRAM_PROFILE_H

#include "program/program.h"

/* False if memory is short. */
bool profile_attach(tenon_program *program);

void profile_begin_step(struct profile *profile, const tenon_step *step);

/* Gives the task the time since the last call. */
void profile_charge(struct profile *profile, uint32_t task);

/* One notice for each kind of step that was run. */
void profile_report(const tenon_program *program, const tenon_core *core);

#endif
