/* Operations that move rows and parts of rows. */
#include <string.h>

#include "operations/operations.h"

static void run_lookup(const struct run *run, const struct task *task, uint32_t first, uint32_t count)
{
    const struct place *table = &task->inputs[0];
    const size_t blocks = table->width / table->type->block_weights;
    const int32_t *ids = place_row(&task->inputs[1], first);
    const size_t id_count = count * place_elements(&task->inputs[1]);
    float *result = place_row(&task->outputs[0], first);

    for (size_t i = 0; i < id_count; i++, result += table->width) {
        if (run_check_id(run, task, ids[i], table->vectors))
            table->type->decode(table->data + (size_t)ids[i] * blocks * table->type->block_bytes, blocks, result);
    }
}

static void run_take_rows(const struct run *run, const struct task *task, const struct worker *worker)
{
    const struct place *x = &task->inputs[0];
    const uint32_t available = run->step->rows[x->row_set]->count;

    for (uint32_t row = 0; team_claim(worker, task_rows(run, task)->count, &row);) {
        const int32_t *ids = place_row(&task->inputs[1], row);
        char *result = place_row(&task->outputs[0], row);
        for (size_t i = 0; i < place_elements(&task->inputs[1]); i++) {
            if (run_check_id(run, task, ids[i], available))
                memcpy(result + i * x->row_bytes, place_row(x, (size_t)ids[i]), x->row_bytes);
        }
    }
}

static void run_slice(const struct run *run, const struct task *task, uint32_t first, uint32_t count)
{
    (void)run;
    const struct place *x = &task->inputs[0];
    const size_t kept = (size_t)task->attributes[1];
    const float *from = (const float *)place_row(x, first) + (size_t)task->attributes[0];
    float *result = place_row(&task->outputs[0], first);

    for (size_t i = 0; i < count * x->vectors; i++)
        memcpy(result + i * kept, from + i * x->width, kept * sizeof(float));
}

const struct operation row_operations[] = {
    {.standard = TENON_LOOKUP, .role = ROLE_LOOKUP, .run_rows = run_lookup},
    {.standard = TENON_TAKE_ROWS, .run_team = run_take_rows},
    {.standard = TENON_SLICE, .role = ROLE_SLICE, .run_rows = run_slice},
    {0},
};
