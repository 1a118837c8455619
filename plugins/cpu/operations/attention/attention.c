/* Sharing attention out among the team.
 *
 * A worker claims a block of the queries that read one head of the cache. A sequence with a single row has too few of
 * those for a large team, so several workers may share its pieces, which are merged afterwards. */
#include <math.h>
#include <string.h>

#include "operations/attention/query_block.h"
#include "operations/operations.h"
#include "sdk/checked.h"

/* Enough claims for a team to end at about the same time. */
#define CLAIMS_PER_WORKER 4u

enum { INPUT_QUERIES, INPUT_CACHE, INPUT_SINKS };
enum { ATTRIBUTE_SCALE, ATTRIBUTE_CAUSAL, ATTRIBUTE_WINDOW };
enum { CAUSAL_NEVER, CAUSAL_ALWAYS, CAUSAL_BETWEEN_SPANS };

/* One head's result over one piece, until it is merged. */
struct kept_partial {
    struct partial partial;
    float sums[];
};

struct attention {
    const struct run *run;
    const struct task *task;
    const tenon_rows *rows;
    struct cache cache;
    uint32_t heads;
    uint32_t group; /* query heads to a head of the cache */
    uint32_t reach;
    uint64_t share_tokens; /* how much of a single row's context is worth one claim */
    char *partials;
};

/* How one sequence is cut. Its queries for a head of the cache are numbered row * group + head within the group. */
struct cut {
    uint32_t sequence;
    uint32_t first_row;
    uint32_t queries;
    uint32_t blocks;
    uint32_t shares;     /* of each block's tokens */
    uint32_t pieces;     /* 0 unless there are several shares */
    uint32_t first_item; /* its part of the claims */
    uint32_t end_item;
    uint32_t first_partial; /* its part of the partials: [head, piece] */
    uint32_t end_partial;
};

static uint64_t partial_bytes(uint64_t value_size)
{
    return tenon_round_up(sizeof(struct kept_partial) + value_size * sizeof(float), WORKSPACE_ALIGNMENT);
}

/* The most tokens that one query sees. */
static uint32_t reach_of(const struct task *task)
{
    const double window = task->attributes[ATTRIBUTE_WINDOW];
    const bool is_bounded = task->attributes[ATTRIBUTE_CAUSAL] == CAUSAL_ALWAYS && window >= 1 && window < UINT32_MAX;
    return is_bounded ? (uint32_t)window : UINT32_MAX;
}

static uint64_t claims_per_head(uint32_t worker_count, uint64_t cached_heads)
{
    return worker_count == 1 ? 1 : tenon_divide_up((uint64_t)CLAIMS_PER_WORKER * worker_count, cached_heads);
}

/* A row is shared only if it has more than a claim's part of all that single rows see. */
static uint64_t most_shared_rows(uint32_t worker_count, uint64_t cached_heads)
{
    return claims_per_head(worker_count, cached_heads) - 1;
}

static uint64_t attention_bytes(const struct task *task, const tenon_segment *segment, uint32_t worker_count)
{
    const uint64_t *dims = task->inputs[INPUT_CACHE].shape.dims;
    const uint64_t most_rows = tenon_min(segment->max_sequences, segment->max_rows[task->row_set]);
    const uint64_t lone_rows = tenon_min(most_rows, most_shared_rows(worker_count, dims[0]));
    const uint64_t pieces = most_pieces(segment->max_length, reach_of(task));
    const uint64_t partials = tenon_product(lone_rows * pieces, task->inputs[INPUT_QUERIES].vectors);
    return tenon_sum(tenon_product(worker_count, query_block_bytes(dims[1], dims[2])),
                     tenon_product(partials, partial_bytes(dims[2])));
}

static struct tokens visible_to(const struct attention *attention, uint32_t sequence, uint32_t row)
{
    const double *attributes = attention->task->attributes;
    const double window = attributes[ATTRIBUTE_WINDOW];
    const uint32_t after = attention->rows->indices[row] + 1;
    struct tokens visible = {.first = window >= 1 && window < after ? after - (uint32_t)window : 0, .end = after};
    if (attributes[ATTRIBUTE_CAUSAL] == CAUSAL_NEVER)
        visible.end = attention->run->step->lengths[sequence];
    else if (attributes[ATTRIBUTE_CAUSAL] == CAUSAL_BETWEEN_SPANS && attention->rows->ends)
        visible.end = attention->rows->ends[row];
    return visible;
}

static uint64_t choose_share_tokens(const struct attention *attention, uint32_t worker_count)
{
    const uint32_t *starts = attention->rows->starts;
    uint64_t tokens = 0;
    for (uint32_t sequence = 0; sequence < attention->run->step->sequence_count; sequence++) {
        if (starts[sequence + 1] - starts[sequence] == 1) {
            const struct tokens visible = visible_to(attention, sequence, starts[sequence]);
            tokens += visible.end - visible.first;
        }
    }
    return tenon_max(tenon_divide_up(tokens, claims_per_head(worker_count, attention->cache.heads)), SPAN_TOKENS);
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
        .shares = 1,
        .first_item = previous->end_item,
        .first_partial = previous->end_partial,
    };
    if (rows == 1) {
        const struct tokens visible = visible_to(attention, sequence, cut.first_row);
        cut.shares = (uint32_t)tenon_divide_up(visible.end - visible.first, attention->share_tokens);
        cut.pieces = cut.shares > 1 ? pieces_touched(visible, attention->reach) : 0;
    }
    cut.end_item = cut.first_item + attention->cache.heads * cut.blocks * cut.shares;
    cut.end_partial = cut.first_partial + attention->heads * cut.pieces;
    return cut;
}

static struct kept_partial *partial_at(const struct attention *attention, const struct cut *cut, uint32_t head,
                                       uint32_t piece)
{
    const size_t number = cut->first_partial + (size_t)head * cut->pieces + piece;
    return (void *)(attention->partials + number * partial_bytes(attention->cache.value_size));
}

static float *result_of(const struct attention *attention, uint32_t row, uint32_t head)
{
    return (float *)place_row(&attention->task->outputs[0], row) + (size_t)head * attention->cache.value_size;
}

static void finish_head(const struct attention *attention, uint32_t row, uint32_t head, const struct partial *whole)
{
    const float *sinks = (const void *)attention->task->inputs[INPUT_SINKS].data;
    const float total = whole->total + (sinks ? expf(sinks[head] - whole->peak) : 0);
    attention->run->kernels->scale(result_of(attention, row, head), whole->sums, 1 / total,
                                   attention->cache.value_size);
}

/* The part of a cut that one claim stands for. */
struct item {
    const struct attention *attention;
    const struct cut *cut;
    struct query_block *block;
    uint32_t first_query;
    uint32_t share;
};

static uint32_t row_of(const struct item *item, uint32_t query)
{
    return item->cut->first_row + (item->first_query + query) / item->attention->group;
}

static uint32_t head_of(const struct item *item, uint32_t query)
{
    const uint32_t group = item->attention->group;
    return item->block->head * group + (item->first_query + query) % group;
}

static const float *query_of(const struct item *item, uint32_t query)
{
    const struct place *queries = &item->attention->task->inputs[INPUT_QUERIES];
    return (const float *)place_row(queries, row_of(item, query)) + head_of(item, query) * queries->width;
}

/* A head's rows lie too far apart for the processor to foresee them. */
static void load_queries(const struct item *item)
{
    const struct task *task = item->attention->task;
    struct query_block *block = item->block;
    const size_t key_size = block->cache->key_size;
    for (uint32_t i = 0; i < block->count; i++)
        prefetch_bytes(query_of(item, i), key_size * sizeof(float));
    for (uint32_t i = 0; i < block->count; i++) {
        float *loaded = block->queries + i * block->query_stride;
        block->kernels->scale(loaded, query_of(item, i), (float)task->attributes[ATTRIBUTE_SCALE], key_size);
        memset(loaded + key_size, 0, (block->query_stride - key_size) * sizeof(float));
        block->visible[i] = visible_to(item->attention, item->cut->sequence, row_of(item, i));
    }
}

static void attend_whole(const struct item *item)
{
    struct query_block *block = item->block;
    const size_t value_size = block->cache->value_size;
    const struct tokens visible = query_block_visible(block);
    query_block_prefetch(block, visible.first);
    for (uint32_t i = 0; i < block->count; i++) {
        prefetch_bytes(result_of(item->attention, row_of(item, i), head_of(item, i)), value_size * sizeof(float));
        partial_clear(&block->whole[i], value_size);
    }

    for (struct tokens piece = {.end = visible.first}; piece.end < visible.end;) {
        piece = piece_around(piece.end, item->attention->reach);
        query_block_attend(block, piece);
        for (uint32_t i = 0; i < block->count; i++)
            partial_merge(block->kernels, &block->whole[i], &block->piece[i], value_size);
    }

    for (uint32_t i = 0; i < block->count; i++)
        finish_head(item->attention, row_of(item, i), head_of(item, i), &block->whole[i]);
}

/* A piece belongs to the share in which its first visible token lies. */
static void attend_share(const struct item *item)
{
    const struct attention *attention = item->attention;
    struct query_block *block = item->block;
    const struct tokens visible = query_block_visible(block);
    struct tokens piece = {.end = visible.first};
    for (uint32_t number = 0; number < item->cut->pieces; number++) {
        const uint64_t share =
            (uint64_t)(piece.end - visible.first) * item->cut->shares / (visible.end - visible.first);
        piece = piece_around(piece.end, attention->reach);
        if (share != item->share)
            continue;
        query_block_attend(block, piece);
        for (uint32_t i = 0; i < block->count; i++) {
            struct kept_partial *kept = partial_at(attention, item->cut, head_of(item, i), number);
            kept->partial = block->piece[i];
            kept->partial.sums = memcpy(kept->sums, block->piece[i].sums, block->cache->value_size * sizeof(float));
        }
    }
}

static void attend_item(const struct attention *attention, const struct cut *cut, uint32_t number,
                        struct query_block *block)
{
    /* Later blocks see more tokens. They go first, so that the team ends on small items. */
    const uint32_t first_query = (cut->blocks - 1 - number / cut->shares % cut->blocks) * BLOCK_QUERIES;
    const struct item item = {attention, cut, block, first_query, .share = number % cut->shares};
    block->sequence = cut->sequence;
    block->head = number / cut->shares / cut->blocks;
    block->count = (uint32_t)tenon_min(cut->queries - first_query, BLOCK_QUERIES);

    load_queries(&item);
    if (cut->shares == 1)
        attend_whole(&item);
    else
        attend_share(&item);
}

static void merge_head(const struct attention *attention, const struct cut *cut, uint32_t head)
{
    const size_t value_size = attention->cache.value_size;
    struct partial whole = {.sums = result_of(attention, cut->first_row, head)};
    partial_clear(&whole, value_size);
    for (uint32_t piece = 0; piece < cut->pieces; piece++)
        partial_merge(attention->run->kernels, &whole, &partial_at(attention, cut, head, piece)->partial, value_size);
    finish_head(attention, cut->first_row, head, &whole);
}

static void merge_pieces(const struct attention *attention, const struct worker *worker)
{
    const uint32_t first_head = (uint32_t)((uint64_t)attention->heads * worker->index / worker->count);
    const uint32_t end_head = (uint32_t)((uint64_t)attention->heads * (worker->index + 1) / worker->count);
    struct cut cut = {0};
    for (uint32_t sequence = 0; sequence < attention->run->step->sequence_count; sequence++) {
        cut = cut_sequence(attention, sequence, &cut);
        for (uint32_t head = first_head; cut.shares > 1 && head < end_head; head++)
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
        .reach = reach_of(task),
    };
    const size_t block_bytes = query_block_bytes(attention.cache.key_size, attention.cache.value_size);
    attention.group = attention.heads / attention.cache.heads;
    attention.share_tokens = choose_share_tokens(&attention, worker->count);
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
        .standard = TENON_ATTENTION,
        .run_team = run_attention,
        .workspace_bytes = attention_bytes,
    },
    {0},
};
