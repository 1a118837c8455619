/* Operations that carry a state along each sequence. Its columns are independent, so workers claim strips of them. */
#include <math.h>
#include <string.h>

#include "operations/operations.h"
#include "sdk/checked.h"

#define CONV_STRIP 512u
#define CACHE_LINE_FLOATS 16u

enum { CONV_X, CONV_STATE, CONV_WEIGHT };
enum { DELTA_Q, DELTA_K, DELTA_V, DELTA_DECAY, DELTA_BETA, DELTA_STATE };
enum { DELTA_SCALE, DELTA_EPSILON };

/* One sequence's rows and slots. */
struct passage {
    uint32_t first_row;
    uint32_t row_count;
    const float *before; /* NULL for zeros */
    float *after;
};

static struct passage passage_of(const struct run *run, const struct task *task, const struct place *state,
                                 uint32_t sequence)
{
    const uint32_t *starts = task_rows(run, task)->starts;
    const uint32_t read_slot = run->step->read_slots[sequence];
    const uint64_t slot_bytes = state->state->unit_bytes;
    return (struct passage){
        .first_row = starts[sequence],
        .row_count = starts[sequence + 1] - starts[sequence],
        .before = read_slot == TENON_NOWHERE ? NULL : (const void *)(state->data + read_slot * slot_bytes),
        .after = (void *)(state->data + run->step->write_slots[sequence] * slot_bytes),
    };
}

static float *room_of(const struct task *task, const struct worker *worker)
{
    return (void *)(task->workspace + task->workspace_bytes / worker->count * worker->index);
}

static uint64_t conv_bytes(const struct task *task, const tenon_segment *segment, uint32_t worker_count)
{
    (void)segment;
    return tenon_product(worker_count, task->inputs[CONV_WEIGHT].width * CONV_STRIP * sizeof(float));
}

/* Row `at` of the state followed by the passage's rows; NULL for zeros. */
static const float *conv_row(const struct task *task, const struct passage *passage, size_t at)
{
    const struct place *x = &task->inputs[CONV_X];
    const size_t remembered = task->inputs[CONV_WEIGHT].width - 1;
    if (at >= remembered)
        return place_row(x, passage->first_row + at - remembered);
    return passage->before ? passage->before + at * place_elements(x) : NULL;
}

static void convolve_strip(const struct run *run, const struct task *task, const struct passage *passage,
                           size_t channel, float *taps)
{
    const size_t channels = place_elements(&task->inputs[CONV_X]);
    const size_t tap_count = task->inputs[CONV_WEIGHT].width;
    const size_t width = tenon_min(channels - channel, CONV_STRIP);
    const float *weight = place_row(&task->inputs[CONV_WEIGHT], 0);

    for (size_t tap = 0; tap < tap_count; tap++) {
        for (size_t i = 0; i < width; i++)
            taps[tap * CONV_STRIP + i] = weight[(channel + i) * tap_count + tap];
    }

    for (size_t row = 0; row < passage->row_count; row++) {
        float *result = (float *)place_row(&task->outputs[0], passage->first_row + row) + channel;
        memset(result, 0, width * sizeof(float));
        for (size_t tap = 0; tap < tap_count; tap++) {
            const float *x = conv_row(task, passage, row + tap);
            if (x)
                run->kernels->add_products(result, taps + tap * CONV_STRIP, x + channel, width);
        }
    }

    for (size_t kept = 0; kept + 1 < tap_count; kept++) {
        const float *x = conv_row(task, passage, passage->row_count + kept);
        float *after = passage->after + kept * channels + channel;
        if (x)
            memmove(after, x + channel, width * sizeof(float));
        else
            memset(after, 0, width * sizeof(float));
    }
}

static void run_causal_conv(const struct run *run, const struct task *task, const struct worker *worker)
{
    const uint32_t strips = (uint32_t)tenon_divide_up(place_elements(&task->inputs[CONV_X]), CONV_STRIP);
    for (uint32_t item = 0; team_claim(worker, run->step->sequence_count * strips, &item);) {
        const struct passage passage = passage_of(run, task, &task->inputs[CONV_STATE], item / strips);
        convolve_strip(run, task, &passage, (size_t)(item % strips) * CONV_STRIP, room_of(task, worker));
    }
}

/* Some columns of one head's matrix. In a slot, a head is its strips one after another, each [depth, width]. */
struct strip {
    const struct run *run;
    const struct task *task;
    size_t head;
    size_t key_head;
    size_t column;
    size_t width;
    size_t depth;
    float *cells; /* the working copy: [depth, DELTA_STRIP] */
};

static uint64_t delta_bytes(const struct task *task, const tenon_segment *segment, uint32_t worker_count)
{
    (void)segment;
    return tenon_product(worker_count, task->inputs[DELTA_K].width * DELTA_STRIP * sizeof(float));
}

static float *vector_of(const struct place *place, size_t row, size_t head)
{
    return (float *)place_row(place, row) + head * place->width;
}

static float number_of(const struct place *place, size_t row, size_t head)
{
    return ((const float *)place_row(place, row))[head];
}

static void copy_cells(const struct strip *strip, float *to, size_t to_stride, const float *from, size_t from_stride)
{
    if (strip->width == DELTA_STRIP) {
        memcpy(to, from, strip->depth * DELTA_STRIP * sizeof(float));
        return;
    }
    for (size_t d = 0; d < strip->depth; d++)
        memcpy(to + d * to_stride, from + d * from_stride, strip->width * sizeof(float));
}

static float inverse_length(const struct strip *strip, const float *vector)
{
    const float epsilon = (float)strip->task->attributes[DELTA_EPSILON];
    return 1 / sqrtf(strip->run->kernels->sum_squares(vector, strip->depth) + epsilon);
}

/* A head's rows lie too far apart for the processor to foresee them. */
static void prefetch_token(const struct strip *strip, size_t row)
{
    const struct place *inputs = strip->task->inputs;
    for (size_t d = 0; d < strip->depth; d += CACHE_LINE_FLOATS) {
        __builtin_prefetch(vector_of(&inputs[DELTA_Q], row, strip->key_head) + d);
        __builtin_prefetch(vector_of(&inputs[DELTA_K], row, strip->key_head) + d);
    }
    for (size_t i = 0; i < strip->width; i += CACHE_LINE_FLOATS) {
        __builtin_prefetch(vector_of(&inputs[DELTA_V], row, strip->head) + strip->column + i);
        __builtin_prefetch(vector_of(&strip->task->outputs[0], row, strip->head) + strip->column + i, 1);
    }
}

/* The query and the key stay as they are: their lengths are divided out of what they multiply. */
static void sweep_token(const struct strip *strip, size_t row, size_t next_row, struct delta_sweep *sweep)
{
    const struct task *task = strip->task;
    sweep->query = vector_of(&task->inputs[DELTA_Q], row, strip->key_head);
    sweep->key = vector_of(&task->inputs[DELTA_K], row, strip->key_head);
    sweep->next_key = vector_of(&task->inputs[DELTA_K], next_row, strip->key_head);
    sweep->decay = expf(number_of(&task->inputs[DELTA_DECAY], row, strip->head));

    const float key_factor = inverse_length(strip, sweep->key);
    const float query_factor = inverse_length(strip, sweep->query) * (float)task->attributes[DELTA_SCALE];
    const float recall_factor = sweep->decay * key_factor;
    const float rate = number_of(&task->inputs[DELTA_BETA], row, strip->head) * key_factor;
    const float *value = vector_of(&task->inputs[DELTA_V], row, strip->head) + strip->column;
    for (size_t i = 0; i < strip->width; i++)
        sweep->correction[i] = rate * (value[i] - recall_factor * sweep->recalled[i]);

    strip->run->kernels->sweep_delta(strip->cells, sweep);
    float *result = vector_of(&task->outputs[0], row, strip->head) + strip->column;
    strip->run->kernels->scale(result, sweep->answer, query_factor, strip->width);
}

static void sweep_passage(const struct strip *strip, const struct passage *passage)
{
    struct delta_sweep sweep = {.depth = (uint32_t)strip->depth};
    strip->run->kernels->multiply_tile(&(struct tile_product){
        .result = sweep.recalled,
        .left = vector_of(&strip->task->inputs[DELTA_K], passage->first_row, strip->key_head),
        .right = strip->cells,
        .right_stride = DELTA_STRIP,
        .rows = 1,
        .columns = DELTA_STRIP,
        .depth = sweep.depth,
        .upcoming = strip->cells,
    });

    const size_t last = passage->first_row + passage->row_count - 1;
    for (size_t row = passage->first_row; row <= last; row++) {
        prefetch_token(strip, tenon_min(row + 2, last));
        sweep_token(strip, row, tenon_min(row + 1, last), &sweep);
    }
}

static void run_delta_rule(const struct run *run, const struct task *task, const struct worker *worker)
{
    const struct place *values = &task->inputs[DELTA_V];
    const uint32_t heads = (uint32_t)values->vectors;
    const uint32_t strips = (uint32_t)tenon_divide_up(values->width, DELTA_STRIP);
    struct strip strip = {
        .run = run, .task = task, .depth = task->inputs[DELTA_K].width, .cells = room_of(task, worker)};

    for (uint32_t item = 0; team_claim(worker, run->step->sequence_count * heads * strips, &item);) {
        const struct passage passage = passage_of(run, task, &task->inputs[DELTA_STATE], item / strips / heads);
        strip.head = item / strips % heads;
        strip.key_head = strip.head % task->inputs[DELTA_K].vectors;
        strip.column = (size_t)(item % strips) * DELTA_STRIP;
        strip.width = tenon_min(values->width - strip.column, DELTA_STRIP);
        const size_t in_slot = (strip.head * values->width + strip.column) * strip.depth;

        if (!passage.before || strip.width < DELTA_STRIP)
            memset(strip.cells, 0, strip.depth * DELTA_STRIP * sizeof(float));
        if (passage.before)
            copy_cells(&strip, strip.cells, DELTA_STRIP, passage.before + in_slot, strip.width);
        if (passage.row_count > 0)
            sweep_passage(&strip, &passage);
        copy_cells(&strip, passage.after + in_slot, strip.width, strip.cells, DELTA_STRIP);
    }
}

const struct operation recurrent_operations[] = {
    {
        .name = "causal_conv/1",
        .takes = {TAKES_FLOATS, TAKES_STATE, TAKES_WEIGHT},
        .run_team = run_causal_conv,
        .workspace_bytes = conv_bytes,
    },
    {
        .name = "delta_rule/1",
        .takes = {TAKES_FLOATS, TAKES_FLOATS, TAKES_FLOATS, TAKES_FLOATS, TAKES_FLOATS, TAKES_STATE},
        .attributes = {"scale", "epsilon"},
        .run_team = run_delta_rule,
        .workspace_bytes = delta_bytes,
    },
    {0},
};
