/* Sharing attention out among the team.
 *
 * A worker claims a block of the queries that read one head of the cache. A sequence with a single row has too few of
 * those, so its context is cut into pieces too, which are merged afterwards. How a sequence is cut depends on that
 * sequence alone: never on the team, nor on the rest of the batch. */
#include <math.h>
#include <string.h>

#include "operations/operations.h"
#include "operations/query_block.h"
#include "sdk/checked.h"

/* A piece is one span, until there would be more pieces than this. */
#define MOST_PIECES 64u

enum { INPUT_QUERIES, INPUT_CACHE, INPUT_SINKS };
enum { ATTRIBUTE_SCALE, ATTRIBUTE_CAUSAL, ATTRIBUTE_WINDOW };

/* One head's result over one piece. */
struct partial {
    struct softmax softmax;
    float sums[];
};

struct attention {
    const struct run *run;
    const struct task *task;
    const tenon_rows *rows;
    struct cache cache;
    uint32_t heads;
    uint32_t group; /* query heads to a head of the cache */
    char *partials;
};

/* How one sequence is cut. Its queries for a head of the cache are numbered row * group + head within the group. */
struct cut {
    uint32_t sequence;
    uint32_t first_row;
    uint32_t queries;
    uint32_t blocks;
    uint32_t pieces;
    uint32_t piece_tokens;
    uint32_t first_token; /* of the first piece */
    uint32_t first_item;  /* its share of the claims */
    uint32_t end_item;
    uint32_t first_partial; /* its share of the partials: [head, piece] */
    uint32_t end_partial;
};

static uint64_t partial_bytes(uint64_t value_size)
{
    return tenon_round_up(sizeof(struct partial) + value_size * sizeof(float), WORKSPACE_ALIGNMENT);
}

static uint64_t attention_bytes(const struct task *task, const tenon_segment *segment, uint32_t worker_count)
{
    const uint64_t *dims = task->inputs[INPUT_CACHE].shape.dims;
    const uint64_t lone_rows = tenon_min(segment->max_sequences, segment->max_rows[task->row_set]);
    const uint64_t pieces = tenon_min(tenon_divide_up(segment->max_length, SPAN_TOKENS), MOST_PIECES);
    const uint64_t partials = tenon_product(lone_rows * pieces, task->inputs[INPUT_QUERIES].vectors);
    return tenon_sum(tenon_product(worker_count, query_block_bytes(dims[1], dims[2])),
                     tenon_product(partials, partial_bytes(dims[2])));
}

static struct tokens visible_to(const struct attention *attention, uint32_t sequence, uint32_t row)
{
    const double *attributes = attention->task->attributes;
    const double window = attributes[ATTRIBUTE_WINDOW];
    const uint32_t after = attention->rows->indices[row] + 1;
    return (struct tokens){
        .first = window >= 1 && window < after ? after - (uint32_t)window : 0,
        .end = attributes[ATTRIBUTE_CAUSAL] != 0 ? after : attention->run->step->lengths[sequence],
    };
}

/* The cut of the sequence that comes after `previous`, which is zeroed for the first. */
static struct cut cut_sequence(const struct attention *attention, uint32_t sequence, const struct cut *previous)
{
    const uint32_t *starts = attention->rows->starts;
    const uint32_t rows = starts[sequence + 1] - starts[sequence];
    struct cut cut = {
        .sequence = sequence,
        .first_row = starts[sequence],
        .queries = rows * attention->group,
        .blocks = (uint32_t)tenon_divide_up(rows * attention->group, BLOCK_QUERIES),
        .pieces = 1,
        .first_item = previous->end_item,
        .first_partial = previous->end_partial,
    };
    if (rows == 1) {
        const struct tokens visible = visible_to(attention, sequence, cut.first_row);
        cut.first_token = visible.first - visible.first % SPAN_TOKENS;
        const uint32_t length = visible.end - cut.first_token;
        cut.piece_tokens = (uint32_t)tenon_divide_up(length, SPAN_TOKENS * MOST_PIECES) * SPAN_TOKENS;
        cut.pieces = (uint32_t)tenon_divide_up(length, cut.piece_tokens);
    }
    cut.end_item = cut.first_item + attention->cache.heads * cut.blocks * cut.pieces;
    cut.end_partial = cut.first_partial + (cut.pieces > 1 ? attention->heads * cut.pieces : 0);
    return cut;
}

static struct partial *partial_at(const struct attention *attention, const struct cut *cut, uint32_t head,
                                  uint32_t piece)
{
    const size_t number = cut->first_partial + (size_t)head * cut->pieces + piece;
    return (void *)(attention->partials + number * partial_bytes(attention->cache.value_size));
}

static float *result_of(const struct attention *attention, uint32_t row, uint32_t head)
{
    return (float *)place_row(&attention->task->outputs[0], row) + (size_t)head * attention->cache.value_size;
}

static void finish_head(const struct attention *attention, uint32_t row, uint32_t head, struct softmax softmax,
                        const float *sums)
{
    const float *sinks = (const void *)attention->task->inputs[INPUT_SINKS].data;
    const float total = softmax.total + (sinks ? expf(sinks[head] - softmax.peak) : 0);
    attention->run->kernels->scale(result_of(attention, row, head), sums, 1 / total, attention->cache.value_size);
}

static void load_queries(const struct attention *attention, const struct cut *cut, uint32_t first_query, uint32_t piece,
                         struct query_block *block)
{
    const struct task *task = attention->task;
    const size_t key_size = attention->cache.key_size;
    const uint32_t piece_start = cut->first_token + piece * cut->piece_tokens;
    const struct tokens within = {piece_start, piece + 1 < cut->pieces ? piece_start + cut->piece_tokens : UINT32_MAX};

    for (uint32_t i = 0; i < block->count; i++) {
        const uint32_t row = cut->first_row + (first_query + i) / attention->group;
        const uint32_t head = block->head * attention->group + (first_query + i) % attention->group;
        const float *query = (const float *)place_row(&task->inputs[INPUT_QUERIES], row) + head * key_size;
        block->kernels->scale(block->queries + i * key_size, query, (float)task->attributes[ATTRIBUTE_SCALE], key_size);
        block->visible[i] = tokens_shared(visible_to(attention, cut->sequence, row), within);
    }
}

static void attend_item(const struct attention *attention, const struct cut *cut, uint32_t item,
                        struct query_block *block)
{
    /* Later blocks see more tokens. They go first, so that the team ends on small items. */
    const uint32_t piece = item % cut->pieces;
    const uint32_t first_query = (cut->blocks - 1 - item / cut->pieces % cut->blocks) * BLOCK_QUERIES;
    block->sequence = cut->sequence;
    block->head = item / cut->pieces / cut->blocks;
    block->count = (uint32_t)tenon_min(cut->queries - first_query, BLOCK_QUERIES);

    load_queries(attention, cut, first_query, piece, block);
    query_block_attend(block);

    for (uint32_t i = 0; i < block->count; i++) {
        const uint32_t row = cut->first_row + (first_query + i) / attention->group;
        const uint32_t head = block->head * attention->group + (first_query + i) % attention->group;
        const float *sums = block->sums + i * block->sum_stride;
        if (cut->pieces == 1) {
            finish_head(attention, row, head, block->softmax[i], sums);
            continue;
        }
        struct partial *partial = partial_at(attention, cut, head, piece);
        partial->softmax = block->softmax[i];
        memcpy(partial->sums, sums, attention->cache.value_size * sizeof(float));
    }
}

static void merge_head(const struct attention *attention, const struct cut *cut, uint32_t head)
{
    struct softmax merged = {.peak = -INFINITY};
    for (uint32_t piece = 0; piece < cut->pieces; piece++)
        merged.peak = fmaxf(merged.peak, partial_at(attention, cut, head, piece)->softmax.peak);

    float *sums = result_of(attention, cut->first_row, head);
    memset(sums, 0, attention->cache.value_size * sizeof(float));
    for (uint32_t piece = 0; piece < cut->pieces; piece++) {
        const struct partial *partial = partial_at(attention, cut, head, piece);
        const float fading = expf(partial->softmax.peak - merged.peak);
        merged.total += fading * partial->softmax.total;
        attention->run->kernels->add_scaled(sums, partial->sums, fading, attention->cache.value_size);
    }
    finish_head(attention, cut->first_row, head, merged, sums);
}

static void merge_pieces(const struct attention *attention, const struct worker *worker)
{
    const uint32_t first_head = (uint32_t)((uint64_t)attention->heads * worker->index / worker->count);
    const uint32_t end_head = (uint32_t)((uint64_t)attention->heads * (worker->index + 1) / worker->count);
    struct cut cut = {0};
    for (uint32_t sequence = 0; sequence < attention->run->step->sequence_count; sequence++) {
        cut = cut_sequence(attention, sequence, &cut);
        for (uint32_t head = first_head; cut.pieces > 1 && head < end_head; head++)
            merge_head(attention, &cut, head);
    }
}

static void run_attention(const struct run *run, const struct task *task, const struct worker *worker)
{
    struct attention attention = {
        .run = run,
        .task = task,
        .rows = task_rows(run, task),
        .cache = cache_open(&task->inputs[INPUT_CACHE], run->step),
        .heads = (uint32_t)task->inputs[INPUT_QUERIES].vectors,
    };
    const size_t block_bytes = query_block_bytes(attention.cache.key_size, attention.cache.value_size);
    attention.group = attention.heads / attention.cache.heads;
    attention.partials = task->workspace + worker->count * block_bytes;

    struct query_block block;
    query_block_init(&block, run->kernels, &attention.cache, task->workspace + worker->index * block_bytes);

    /* Claims only rise, so one walk through the sequences serves them all. */
    uint32_t item = 0;
    team_claim(worker, UINT32_MAX, &item);
    struct cut cut = {0};
    for (uint32_t sequence = 0; sequence < run->step->sequence_count; sequence++) {
        cut = cut_sequence(&attention, sequence, &cut);
        for (; item < cut.end_item; team_claim(worker, UINT32_MAX, &item))
            attend_item(&attention, &cut, item - cut.first_item, &block);
    }

    if (cut.end_partial > 0) {
        team_barrier(worker);
        merge_pieces(&attention, worker);
    }
}

const struct operation attention_operations[] = {
    {
        .name = "attention/1",
        .takes = {TAKES_FLOATS, TAKES_STATE, TAKES_WEIGHT | TAKES_NOTHING},
        .attributes = {"scale", "causal", "window"},
        .run_team = run_attention,
        .workspace_bytes = attention_bytes,
    },
    {0},
};
