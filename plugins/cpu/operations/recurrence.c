/* Operations that carry a state along each sequence. Workers claim strips of channels, or heads. */
#include <math.h>
#include <string.h>

#include "operations/operations.h"
#include "operations/passage.h"
#include "sdk/checked.h"

#define CONV_STRIP 512u
#define USUAL_TAPS 4u
#define ROWS_AHEAD 2u

/* The strips of a head take turns over this many tokens, whose queries and keys are gathered once. */
#define SWEPT_TOKENS 64u

/* A head's rows lie too far apart for the processor to foresee them, and fall into too few sets of its cache to be
 * fetched all at once. */
#define GATHERED_AHEAD 6u

enum { CONV_X, CONV_STATE, CONV_WEIGHT };
enum { DELTA_Q, DELTA_K, DELTA_V, DELTA_DECAY, DELTA_BETA, DELTA_STATE };
enum { DELTA_SCALE, DELTA_EPSILON };

static void *room_of(const struct task *task, const struct worker *worker)
{
    return task->workspace + task->workspace_bytes / worker->count * worker->index;
}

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
        convolve_strip(run, &strip, room_of(task, worker));
    }
}

/* One head of one sequence. In a slot, its matrix is strips of columns one after another, each [depth, width]. */
struct head {
    const struct run *run;
    const struct task *task;
    size_t index;
    const float *before;
    float *after;

    /* For up to SWEPT_TOKENS. */
    struct delta_token *tokens;
    float *queries;
    float *keys;
};

static uint64_t delta_bytes(const struct task *task, const tenon_segment *segment, uint32_t worker_count)
{
    (void)segment;
    const uint64_t token_bytes = sizeof(struct delta_token) + 2 * task->inputs[DELTA_K].width * sizeof(float);
    return tenon_product(worker_count, SWEPT_TOKENS * token_bytes);
}

static float *vector_of(const struct place *place, size_t row, size_t head)
{
    return (float *)place_row(place, row) + head % place->vectors * place->width;
}

static float number_of(const struct place *place, size_t row, size_t head)
{
    return ((const float *)place_row(place, row))[head];
}

/* Copies the head's vector of a row, and returns the inverse of its length. */
static float gather_vector(const struct head *head, const struct place *place, size_t row, float *copy)
{
    memcpy(copy, vector_of(place, row, head->index), place->width * sizeof(float));
    return 1 /
           sqrtf(head->run->kernels->sum_squares(copy, place->width) + (float)head->task->attributes[DELTA_EPSILON]);
}

/* The query and the key stay as they are: their lengths are divided out of what they multiply. */
static void gather_tokens(const struct head *head, size_t first_row, size_t count)
{
    const struct place *inputs = head->task->inputs;
    const size_t depth = inputs[DELTA_K].width;

    size_t fetched = first_row;
    for (size_t i = 0; i < count; i++) {
        const size_t row = first_row + i;
        for (; fetched < first_row + tenon_min(i + GATHERED_AHEAD, count); fetched++) {
            prefetch_bytes(vector_of(&inputs[DELTA_Q], fetched, head->index), depth * sizeof(float));
            prefetch_bytes(vector_of(&inputs[DELTA_K], fetched, head->index), depth * sizeof(float));
        }
        const float query_factor = gather_vector(head, &inputs[DELTA_Q], row, head->queries + i * depth);
        const float key_factor = gather_vector(head, &inputs[DELTA_K], row, head->keys + i * depth);
        const float decay = expf(number_of(&inputs[DELTA_DECAY], row, head->index));
        head->tokens[i] = (struct delta_token){
            .decay = decay,
            .recall = decay * key_factor,
            .rate = number_of(&inputs[DELTA_BETA], row, head->index) * key_factor,
            .gain = query_factor * (float)head->task->attributes[DELTA_SCALE],
        };
    }
}

static void sweep_strips(const struct head *head, size_t first_row, size_t count)
{
    const struct place *values = &head->task->inputs[DELTA_V];
    const size_t depth = head->task->inputs[DELTA_K].width;
    for (size_t column = 0; column < values->width; column += DELTA_STRIP) {
        const size_t next_column = column + DELTA_STRIP < values->width ? column + DELTA_STRIP : column;
        head->run->kernels->sweep_delta(&(struct delta_sweep){
            .before = head->before + column * depth,
            .after = head->after + column * depth,
            .tokens = head->tokens,
            .queries = head->queries,
            .keys = head->keys,
            .values = vector_of(values, first_row, head->index) + column,
            .results = vector_of(&head->task->outputs[0], first_row, head->index) + column,
            .value_stride = values->row_bytes / sizeof(float),
            .result_stride = place_elements(values),
            .token_count = count,
            .depth = depth,
            .width = tenon_min(values->width - column, DELTA_STRIP),
            .upcoming = head->before + next_column * depth,
        });
    }
}

/* A sweep ends at a row whose state is kept. */
static size_t rows_to_sweep(const struct passage *passage, size_t done)
{
    const size_t most = tenon_min(passage->row_count - done, SWEPT_TOKENS);
    size_t count = 1;
    while (count < most && !slot_after(passage, done + count - 1))
        count++;
    return count;
}

static void sweep_head(struct head *head, const struct passage *passage)
{
    const size_t depth = head->task->inputs[DELTA_K].width;
    const size_t width = head->task->inputs[DELTA_V].width;
    const size_t cells = depth * width;
    float *last = passage->after + head->index * cells;
    head->before = passage->before ? passage->before + head->index * cells : memset(last, 0, cells * sizeof(float));

    prefetch_bytes(head->before, depth * tenon_min(width, DELTA_STRIP) * sizeof(float));
    for (size_t done = 0, count = 0; done < passage->row_count; done += count) {
        count = rows_to_sweep(passage, done);
        float *slot = slot_after(passage, done + count - 1);
        head->after = slot ? slot + head->index * cells : last;
        gather_tokens(head, passage->first_row + done, count);
        sweep_strips(head, passage->first_row + done, count);
        head->before = head->after;
    }
    if (head->before != last)
        memcpy(last, head->before, cells * sizeof(float));
}

static void run_delta_rule(const struct run *run, const struct task *task, const struct worker *worker)
{
    const uint32_t heads = (uint32_t)task->inputs[DELTA_V].vectors;
    struct head head = {.run = run, .task = task, .tokens = room_of(task, worker)};
    head.queries = (void *)(head.tokens + SWEPT_TOKENS);
    head.keys = head.queries + SWEPT_TOKENS * task->inputs[DELTA_K].width;

    for (uint32_t item = 0; team_claim(worker, run->step->sequence_count * heads, &item);) {
        const struct passage passage = passage_of(run, task, &task->inputs[DELTA_STATE], item / heads);
        head.index = item % heads;
        sweep_head(&head, &passage);
    }
}

const struct operation recurrent_operations[] = {
    {
        .standard = TENON_CAUSAL_CONV,
        .role = ROLE_CONV,
        .run_team = run_causal_conv,
        .workspace_bytes = conv_bytes,
    },
    {
        .standard = TENON_DELTA_RULE,
        .role = ROLE_DELTA,
        .run_team = run_delta_rule,
        .workspace_bytes = delta_bytes,
    },
    {0},
};
