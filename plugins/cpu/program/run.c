/* Running a program: one call on the team, in which every worker walks through the stages. */
#include "program/profile.h"
#include "program/program.h"
#include "sdk/backend/step.h"
#include "sdk/checked.h"
#include "sdk/fault.h"

/* Few enough rows to stay in L2 along a chain, and a whole tile, whose keys share their cache lines. With fewer rows in
 * all, each worker still gets about two claims. */
#define MOST_CLAIMED_ROWS SQUARE_SIDE
#define CLAIMS_PER_WORKER 2u

struct execution {
    const tenon_program *program;
    struct run run;
};

/* One worker's way through a step. */
struct walk {
    const struct task *tasks;
    const struct run *run;
    const struct worker *worker;
    struct profile *profile; /* NULL but for worker 0 */
};

static void note_time(const struct walk *walk, uint32_t task)
{
    if (walk->profile)
        profile_charge(walk->profile, task);
}

static void run_rows(const struct walk *walk, const struct stage *stage, uint32_t first, uint32_t count)
{
    for (uint32_t i = stage->first_task; i < stage->end_task; i++) {
        walk->tasks[i].operation->run_rows(walk->run, &walk->tasks[i], first, count);
        note_time(walk, i);
    }
}

static void run_chain(const struct walk *walk, const struct stage *stage, uint32_t rows)
{
    if (rows == 1) {
        if (walk->worker->index == 0)
            run_rows(walk, stage, 0, 1);
        return;
    }
    const uint32_t each =
        (uint32_t)tenon_min(tenon_divide_up(rows, walk->worker->count * CLAIMS_PER_WORKER), MOST_CLAIMED_ROWS);
    const uint32_t claims = (uint32_t)tenon_divide_up(rows, each);
    for (uint32_t claim = 0; team_claim(walk->worker, claims, &claim);)
        run_rows(walk, stage, claim * each, (uint32_t)tenon_min(each, rows - claim * each));
}

static void run_stages(const struct worker *worker, void *argument)
{
    const struct execution *execution = argument;
    const tenon_program *program = execution->program;
    const struct walk walk = {program->tasks, &execution->run, worker, worker->index == 0 ? program->profile : NULL};

    for (uint32_t i = 0; i < program->stage_count; i++) {
        const struct stage *stage = &program->stages[i];
        const struct task *first = &program->tasks[stage->first_task];
        const uint32_t rows = task_rows(walk.run, first)->count;
        if (rows == 0)
            continue;
        if (first->operation->run_team)
            first->operation->run_team(walk.run, first, worker);
        else
            run_chain(&walk, stage, rows);
        team_barrier(worker);
        note_time(&walk, stage->end_task - 1);
    }
}

tenon_status program_run(tenon_device *device, tenon_program *program, const tenon_step *step, tenon_fault *fault)
{
    TENON_TRY(tenon_check_step(program->segment, step, fault));
    if (program->profile)
        profile_begin_step(program->profile, step);

    struct stray_id stray = {0};
    struct execution execution = {program, {.step = step, .kernels = kernels_for(device->isa), .stray = &stray}};
    team_run(device->team, run_stages, &execution);
    return atomic_load(&stray.found) ? tenon_fail_stray_id(fault, stray.task->node, stray.id, stray.bound) : TENON_OK;
}
