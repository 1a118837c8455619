/* Stands in for some of the CPU backend's functions, and makes the mistake that PLANTED_BUG names. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "program/program.h"

/* The linker's --wrap gives these names. */
tenon_status sound_run(tenon_device *device, tenon_program *program, const tenon_step *step,
                       tenon_fault *fault) __asm__("__real_program_run");
tenon_status flawed_run(tenon_device *device, tenon_program *program, const tenon_step *step,
                        tenon_fault *fault) __asm__("__wrap_program_run");
void sound_export(tenon_device *device, const tenon_state *state, const void *unit,
                  void *plain) __asm__("__real_state_export_unit");
void flawed_export(tenon_device *device, const tenon_state *state, const void *unit,
                   void *plain) __asm__("__wrap_state_export_unit");
void sound_import(tenon_device *device, const tenon_state *state, const void *plain,
                  void *unit) __asm__("__real_state_import_unit");
void flawed_import(tenon_device *device, const tenon_state *state, const void *plain,
                   void *unit) __asm__("__wrap_state_import_unit");

static bool is_planted(const char *bug)
{
    const char *planted = getenv("PLANTED_BUG");
    return planted && strcmp(planted, bug) == 0;
}

tenon_status flawed_run(tenon_device *device, tenon_program *program, const tenon_step *step, tenon_fault *fault)
{
    struct task *task = &program->tasks[program->task_count - 1];
    if (is_planted("narrow-window"))
        task->attributes[2] = 32;
    if (is_planted("no-epsilon"))
        task->attributes[0] = 0;

    const tenon_status status = sound_run(device, program, step, fault);

    float *result = place_row(&task->outputs[0], 0);
    if (is_planted("changed-import"))
        task->inputs[0].data[0] ^= 1;
    if (is_planted("stray-write"))
        result[-1] = 0;
    if (is_planted("spoilt-slot") && task->inputs[1].state)
        task->inputs[1].data[task->inputs[1].state->unit_bytes * 5]++;
    if (is_planted("thread-count") && team_size(device->team) == 1)
        result[0] = nextafterf(result[0], INFINITY);
    return is_planted("silent-id") ? TENON_OK : status;
}

void flawed_export(tenon_device *device, const tenon_state *state, const void *unit, void *plain)
{
    if (is_planted("private-layout"))
        memcpy(plain, unit, state->unit_bytes);
    else
        sound_export(device, state, unit, plain);
}

void flawed_import(tenon_device *device, const tenon_state *state, const void *plain, void *unit)
{
    if (is_planted("private-layout") || is_planted("lopsided-import"))
        memcpy(unit, plain, state->unit_bytes);
    else
        sound_import(device, state, plain, unit);
}
