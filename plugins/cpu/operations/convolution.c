/* The causal convolution. A worker claims a strip of channels of one sequence. */
#include <string.h>

#include "operations/operations.h"
#include "operations/passage.h"
#include "sdk/checked.h"

#define CONV_STRIP 512u
#define USUAL_TAPS 4u
#define ROWS_AHEAD 2u

enum { CONV_X, CONV_STATE, CONV_WEIGHT };

/* A worker has the taps of a strip, a strip of zeros, and a pointer for each tap. */
static uint64_t conv_bytes(const struct task *task, const tenon_segment *segment, uint32_t worker_count)
{
    (void)segment;
    const uint64_t taps = task->inputs[CONV_WEIGHT].width;
    const uint64_t bytes = (taps + 1) * CONV_STRIP * sizeof(float) + taps * sizeof(float *);
    return tenon_product(worker_count, tenon_round_up(bytes, WORKSPACE_ALIGNMENT));
}

/* Some channels of one sequence. */
struct conv_strip {
    const struct task *task;
    struct passage passage;
    size_t channel;
    const float *zeros;
};

/* Row `at` of the state followed by the passage's rows. */
static const float *conv_row(const struct conv_strip *strip, size_t at)
{
    const struct place *x = &strip->task->inputs[CONV_X];
    const size_t remembered = strip->task->inputs[CONV_WEIGHT].width - 1;
    if (at >= remembered)
        return (const float *)place_row(x, strip->passage.first_row + at - remembered) + strip->channel;
    return strip->passage.before ? strip->passage.before + at * place_elements(x) + strip->channel : strip->zeros;
}

static float *conv_result(const struct conv_strip *strip, size_t row)
{
    return (float *)place_row(&strip->task->outputs[0], strip->passage.first_row + row) + strip->channel;
}

static inline void transpose_taps(float *restrict taps, const float *restrict weight, size_t width, size_t tap_count)
{
    for (size_t i = 0; i < width; i++) {
        for (size_t tap = 0; tap < tap_count; tap++)
            taps[tap * width + i] = weight[i * tap_count + tap];
    }
}

/* Stores the state after the passage's first `row_count` rows. */
static void remember_rows(const struct conv_strip *strip, size_t row_count, size_t width, float *slot)
{
    const size_t channels = place_elements(&strip->task->inputs[CONV_X]);
    for (size_t kept = 0; kept + 1 < strip->task->inputs[CONV_WEIGHT].width; kept++)
        memmove(slot + kept * channels + strip->channel, conv_row(strip, row_count + kept), width * sizeof(float));
}

static void convolve_strip(const struct run *run, struct conv_strip *strip, float *taps)
{
    const struct task *task = strip->task;
    const size_t channels = place_elements(&task->inputs[CONV_X]);
    const size_t tap_count = task->inputs[CONV_WEIGHT].width;
    const size_t width = tenon_min(channels - strip->channel, CONV_STRIP);
    const size_t row_count = strip->passage.row_count;
    const float *weight = (const float *)place_row(&task->inputs[CONV_WEIGHT], 0) + strip->channel * tap_count;
    const float **rows = (void *)(taps + (tap_count + 1) * CONV_STRIP);
    strip->zeros = memset(taps + tap_count * CONV_STRIP, 0, width * sizeof(float));

    prefetch_bytes(weight, width * tap_count * sizeof(float));
    if (tap_count == USUAL_TAPS) /* a constant lets the compiler use shuffles */
        transpose_taps(taps, weight, width, USUAL_TAPS);
    else
        transpose_taps(taps, weight, width, tap_count);

    for (size_t row = 0; row < row_count; row++) {
        for (size_t tap = 0; tap < tap_count; tap++)
            rows[tap] = conv_row(strip, row + tap);
        const size_t ahead = tenon_min(row + ROWS_AHEAD, row_count - 1);
        float *result = conv_result(strip, row);
        run->kernels->convolve(&(struct convolution){
            .result = result,
            .rows = rows,
            .taps = taps,
            .tap_count = tap_count,
            .channels = width,
            .upcoming_row = conv_row(strip, ahead + tap_count - 1),
            .upcoming_result = conv_result(strip, ahead),
        });
        if (task->ends_in_silu)
            run->kernels->activate(&(struct activation){.kind = ACTIVATION_SILU}, result, result, NULL, width);
        float *slot = slot_after(&strip->passage, row);
        if (slot)
            remember_rows(strip, row + 1, width, slot);
    }
    remember_rows(strip, row_count, width, strip->passage.after);
}

static void run_causal_conv(const struct run *run, const struct task *task, const struct worker *worker)
{
    const uint32_t strips = (uint32_t)tenon_divide_up(place_elements(&task->inputs[CONV_X]), CONV_STRIP);
    for (uint32_t item = 0; team_claim(worker, run->step->sequence_count * strips, &item);) {
        struct conv_strip strip = {
            .task = task,
            .passage = passage_of(run, task, &task->inputs[CONV_STATE], item / strips),
            .channel = (size_t)(item % strips) * CONV_STRIP,
        };
        convolve_strip(run, &strip, task_room(task, worker));
    }
}

const struct operation convolution_operations[] = {
    {
        .standard = TENON_CAUSAL_CONV,
        .role = ROLE_CONV,
        .run_team = run_causal_conv,
        .workspace_bytes = conv_bytes,
    },
    {0},
};
