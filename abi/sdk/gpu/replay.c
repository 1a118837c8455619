#include "sdk/gpu/replay.h"

#include <stdio.h>

#include "sdk/fault.h"

static void name_run(const tenon_gpu_program *program, char *text, size_t capacity)
{
    const tenon_segment *segment = program->flow.segment;
    const tenon_node *first = segment->nodes[0];
    const tenon_node *last = segment->nodes[segment->node_count - 1];
    (void)snprintf(text, capacity, "running from %s (%s) to %s (%s)", first->op, first->scope ? first->scope : "",
                   last->op, last->scope ? last->scope : "");
}

tenon_status tenon_gpu_replay_init(tenon_gpu_replay *replay, tenon_gpu_replay **list, const tenon_segment *segment,
                                   const tenon_gpu_traits *traits, tenon_fault *fault)
{
    tenon_gpu_program *plan = &replay->plan;
    replay->next = *list;
    *list = replay;
    TENON_TRY(tenon_gpu_program_init(plan, segment, traits, fault));
    name_run(plan, replay->running, sizeof replay->running);
    replay->words = tenon_arena_allocate(&plan->arena, plan->steps.at.end, sizeof *replay->words);
    return replay->words ? TENON_OK : tenon_fail_memory(fault, "compiling the graph");
}

void tenon_gpu_replay_free(tenon_gpu_replay *replay, tenon_gpu_replay **list, const char **doing)
{
    while (*list != replay)
        list = &(*list)->next;
    *list = replay->next;
    if (*doing == replay->running)
        *doing = "running a step";
    tenon_gpu_program_free(&replay->plan);
}

tenon_status tenon_gpu_replay_take_step(tenon_gpu_replay *replay, const tenon_step *step, uint64_t *bytes,
                                        tenon_fault *fault)
{
    TENON_TRY(tenon_check_step(replay->plan.flow.segment, step, fault));
    *bytes = tenon_flatten_step(&replay->plan.steps, step, replay->words) * sizeof *replay->words;
    return TENON_OK;
}

static tenon_status check_stray(const tenon_gpu_program *program, volatile uint32_t *stray, tenon_fault *fault)
{
    const tenon_segment *segment = program->flow.segment;
    const int32_t id = (int32_t)stray[0];
    const uint32_t position = stray[1] - 1;
    stray[1] = 0;
    if (position >= segment->node_count)
        return TENON_OK;
    const tenon_node *node = segment->nodes[position];
    const enum tenon_standard standard = program->flow.standards[position];
    const tenon_operand *table = node->inputs[standard == TENON_EXPERT_MATMUL];
    const uint64_t bound = standard == TENON_TAKE_ROWS ? segment->max_rows[table->rows] : table->shape.dims[0];
    return tenon_fail_stray_id(fault, node, id, bound);
}

tenon_status tenon_gpu_check_strays(const tenon_gpu_replay *list, tenon_fault *fault)
{
    tenon_status status = TENON_OK;
    for (const tenon_gpu_replay *replay = list; replay; replay = replay->next) {
        if (check_stray(&replay->plan, replay->stray, fault) != TENON_OK)
            status = fault->code;
    }
    return status;
}
