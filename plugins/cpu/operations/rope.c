/* Rotary positions. */
#include <math.h>
#include <string.h>

#include "operations/operations.h"

static void run_turns(const struct run *run, const struct task *task, uint32_t first, uint32_t count)
{
    const size_t pairs = task->inputs[ROPE_FREQUENCIES].width;
    const size_t axis_count = task->inputs[ROPE_POSITIONS].width;
    const float *frequencies = place_row(&task->inputs[ROPE_FREQUENCIES], 0);
    const float *axes = (const void *)task->inputs[ROPE_AXES].data;
    const float magnitude = (float)task->attributes[ROPE_MAGNITUDE];

    for (uint32_t row = first; row < first + count; row++) {
        const int32_t *positions = place_row(&task->inputs[ROPE_POSITIONS], row);
        float *turns = place_row(&task->outputs[0], row);
        for (size_t pair = 0; pair < pairs; pair++) {
            const int64_t axis = axes ? llrintf(axes[pair]) : 0;
            const int32_t position = run_check_id(run, task, axis, axis_count) ? positions[axis] : 0;
            const float angle = (float)position * frequencies[pair];
            turns[pair] = magnitude * cosf(angle);
            turns[pairs + pair] = magnitude * sinf(angle);
        }
    }
}

static void run_rope(const struct run *run, const struct task *task, uint32_t first, uint32_t count)
{
    const size_t width = task->inputs[ROPE_X].width;
    const size_t pairs = task->inputs[ROPE_TURNS].width;
    const size_t turned = 2 * pairs;
    const float *x = place_row(&task->inputs[ROPE_X], first);
    float *result = place_row(&task->outputs[0], first);

    for (uint32_t row = first; row < first + count; row++) {
        const float *turns = place_row(&task->inputs[ROPE_TURNS], row);
        for (size_t head = 0; head < task->inputs[ROPE_X].vectors; head++, x += width, result += width) {
            if (task->attributes[ROPE_ADJACENT] != 0)
                run->kernels->rotate_adjacent(result, x, turns, pairs);
            else
                run->kernels->rotate_halves(result, x, turns, pairs);
            if (result != x)
                memcpy(result + turned, x + turned, (width - turned) * sizeof(float));
        }
    }
}

const struct operation turns_operation = {.standard = TENON_ROPE, .run_rows = run_turns};

const struct operation rope_operations[] = {
    {
        .standard = TENON_ROPE,
        .role = ROLE_ROPE,
        .in_place = true,
        .run_rows = run_rope,
    },
    {0},
};
