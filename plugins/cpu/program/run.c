/* Running a program: one call on the team, in which every worker walks through the stages. */
#include <inttypes.h>

#include "program/profile.h"
#include "program/program.h"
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

/* The scratch was sized for the maxima. */
static tenon_status check_step(const tenon_segment *segment, const tenon_step *step, tenon_fault *fault)
{
    const char *remedy = "compile the segment for larger steps";
    if (step->sequence_count > segment->max_sequences)
        return tenon_fail(fault, TENON_ERR_LIMIT, remedy, "a step has %u sequences, and its program takes %u",
                          step->sequence_count, segment->max_sequences);
    for (uint32_t set = 0; set < segment->row_set_count; set++) {
        if (step->rows[set]->count > segment->max_rows[set])
            return tenon_fail(fault, TENON_ERR_LIMIT, remedy, "a step has %u rows, and its program takes %u",
                              step->rows[set]->count, segment->max_rows[set]);
    }
    for (uint32_t sequence = 0; sequence < step->sequence_count; sequence++) {
        if (step->lengths[sequence] > segment->max_length)
            return tenon_fail(fault, TENON_ERR_LIMIT, remedy, "a sequence has %u tokens, and its program takes %u",
                              step->lengths[sequence], segment->max_length);
    }
    return TENON_OK;
}

static tenon_status report_stray(const struct stray_id *stray, tenon_fault *fault)
{
    const tenon_node *node = stray->task->node;
    tenon_fault_set(fault, TENON_ERR_INVALID, "check the ids that were given to the model",
                    "%s was given the id %" PRId64 ", which is not among the %" PRIu64 " that it has", node->op,
                    stray->id, stray->bound);
    if (node->scope && *node->scope)
        tenon_fault_locate(fault, "%s", node->scope);
    return TENON_ERR_INVALID;
}

tenon_status program_run(tenon_device *device, tenon_program *program, const tenon_step *step, tenon_fault *fault)
{
    TENON_TRY(check_step(program->segment, step, fault));
    if (program->profile)
        profile_begin_step(program->profile, step);

    struct stray_id stray = {0};
    struct execution execution = {program, {.step = step, .kernels = kernels_for(device->isa), .stray = &stray}};
    team_run(device->team, run_stages, &execution);
    return atomic_load(&stray.found) ? report_stray(&stray, fault) : TENON_OK;
}
