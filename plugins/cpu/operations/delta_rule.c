/* The gated delta rule. A worker claims one head of one sequence. */
#include <math.h>
#include <string.h>

#include "operations/operations.h"
#include "operations/passage.h"
#include "sdk/checked.h"

/* The strips of a head take turns over this many tokens, whose queries and keys are gathered once. */
#define SWEPT_TOKENS 64u

/* A head's rows lie too far apart for the processor to foresee them, and fall into too few sets of its cache to be
 * fetched all at once. */
#define GATHERED_AHEAD 6u

enum { DELTA_Q, DELTA_K, DELTA_V, DELTA_DECAY, DELTA_BETA, DELTA_STATE };
enum { DELTA_SCALE, DELTA_EPSILON };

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
    struct head head = {.run = run, .task = task, .tokens = task_room(task, worker)};
    head.queries = (void *)(head.tokens + SWEPT_TOKENS);
    head.keys = head.queries + SWEPT_TOKENS * task->inputs[DELTA_K].width;

    for (uint32_t item = 0; team_claim(worker, run->step->sequence_count * heads, &item);) {
        const struct passage passage = passage_of(run, task, &task->inputs[DELTA_STATE], item / heads);
        head.index = item % heads;
        sweep_head(&head, &passage);
    }
}

const struct operation delta_rule_operations[] = {
    {
        .standard = TENON_DELTA_RULE,
        .role = ROLE_DELTA,
        .run_team = run_delta_rule,
        .workspace_bytes = delta_bytes,
    },
    {0},
};
