#include "program/profile.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "operations/operations.h"
#include "operations/products.h"
#include "sdk/bytes.h"
#include "sdk/os/thread.h"

enum step_kind { STEP_PROMPT, STEP_GENERATION, STEP_KIND_COUNT };

struct line {
    char label[80];
    uint64_t nanoseconds;
};

struct tally {
    uint64_t steps;
    uint64_t tokens;
    struct line *lines; /* one for each task */
};

struct profile {
    struct tally tallies[STEP_KIND_COUNT];
    struct tally *current;
    uint64_t last_time;
};

bool profile_attach(tenon_program *program)
{
    struct profile *profile = tenon_arena_allocate(&program->arena, 1, sizeof *profile);
    if (!profile)
        return false;
    for (int kind = 0; kind < STEP_KIND_COUNT; kind++) {
        profile->tallies[kind].lines = tenon_arena_allocate(&program->arena, program->task_count, sizeof(struct line));
        if (!profile->tallies[kind].lines)
            return false;
    }
    program->profile = profile;
    return true;
}

void profile_begin_step(struct profile *profile, const tenon_step *step)
{
    const uint32_t tokens = step->rows[TENON_ROWS_TOKENS]->count;
    profile->current = &profile->tallies[tokens > step->sequence_count ? STEP_PROMPT : STEP_GENERATION];
    profile->current->steps++;
    profile->current->tokens += tokens;
    profile->last_time = tenon_nanoseconds();
}

void profile_charge(struct profile *profile, uint32_t task)
{
    const uint64_t now = tenon_nanoseconds();
    profile->current->lines[task].nanoseconds += now - profile->last_time;
    profile->last_time = now;
}

static void label_task(const struct task *task, struct line *line)
{
    if (!task->products) {
        const char *detail = task->operation == &turns_operation ? " angles" : "";
        (void)snprintf(line->label, sizeof line->label, "%s%s", task->node->op, detail);
        return;
    }

    const struct matmul *matmul = &task->products->matmul;
    const struct matrix *matrix = &matmul->products[0].matrix;
    uint64_t outputs = 0;
    for (uint32_t i = 0; i < matmul->product_count; i++)
        outputs += matmul->products[i].matrix.outputs;
    const char *fusion = matmul->gating.combine ? " gated" : matmul->products[0].residual ? " added" : "";
    (void)snprintf(line->label, sizeof line->label, "%s %s [%" PRIu64 ", %u]%s", task->node->op, matrix->type->name,
                   outputs, matrix->inputs, fusion);
}

static int by_label(const void *a, const void *b)
{
    return strcmp(((const struct line *)a)->label, ((const struct line *)b)->label);
}

static int by_falling_time(const void *a, const void *b)
{
    const uint64_t first = ((const struct line *)a)->nanoseconds;
    const uint64_t second = ((const struct line *)b)->nanoseconds;
    return (first < second) - (first > second);
}

/* Adds up the lines with one label, and returns how many are left. */
static size_t merge_lines(struct line *lines, size_t count)
{
    qsort(lines, count, sizeof *lines, by_label);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept > 0 && by_label(&lines[kept - 1], &lines[i]) == 0)
            lines[kept - 1].nanoseconds += lines[i].nanoseconds;
        else
            lines[kept++] = lines[i];
    }
    qsort(lines, kept, sizeof *lines, by_falling_time);
    return kept;
}

static void report_tally(const tenon_program *program, const struct tally *tally, const char *title,
                         const tenon_core *core)
{
    uint64_t total = 0;
    for (uint32_t i = 0; i < program->task_count; i++) {
        label_task(&program->tasks[i], &tally->lines[i]);
        total += tally->lines[i].nanoseconds;
    }
    if (total == 0)
        return;

    tenon_bytes text = {0};
    tenon_bytes_print(&text, "CPU profile of %s: %" PRIu64 " tokens in %" PRIu64 " step%s, %" PRIu64 " us a step",
                      title, tally->tokens, tally->steps, tally->steps == 1 ? "" : "s", total / tally->steps / 1000);
    const size_t count = merge_lines(tally->lines, program->task_count);
    for (size_t i = 0; i < count; i++) {
        const struct line *line = &tally->lines[i];
        const uint64_t permille = line->nanoseconds * 1000 / total;
        tenon_bytes_print(&text, "\n%10" PRIu64 " us %3" PRIu64 ".%" PRIu64 "%%  %s",
                          line->nanoseconds / tally->steps / 1000, permille / 10, permille % 10, line->label);
    }
    tenon_notice(core, "%s", tenon_bytes_string(&text));
    tenon_bytes_free(&text);
}

void profile_report(const tenon_program *program, const tenon_core *core)
{
    report_tally(program, &program->profile->tallies[STEP_PROMPT], "prompts", core);
    report_tally(program, &program->profile->tallies[STEP_GENERATION], "generation", core);
}
