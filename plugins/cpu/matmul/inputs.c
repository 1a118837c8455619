#include "matmul/inputs.h"

#include <string.h>

/* Up to this many vectors, each worker rounds them all for itself, which is quicker than meeting at a barrier. */
#define MOST_ROUNDED_ALONE 2U

enum family family_of(const struct matmul_kernels *kernels, const struct matrix *matrix)
{
    if (matrix->layout == LAYOUT_AS_STORED)
        return kernels->multiply_codebooks && has_large_codebook(matrix->type) ? FAMILY_SUPER : FAMILY_FLOAT;
    const enum family family = formats[matrix->layout].family;
    return kernels->multiply[family] ? family : FAMILY_SMALL;
}

static uint64_t count_vectors(const struct matmul *matmul, uint32_t rows)
{
    return (uint64_t)rows * (matmul->choices && matmul->x_per_choice ? matmul->choices : 1);
}

static size_t count_columns(const struct matmul *matmul)
{
    return matmul->products[0].matrix.inputs;
}

struct inputs_plan inputs_plan(const struct matmul_kernels *kernels, const struct matmul *matmul, uint32_t rows)
{
    struct inputs_plan plan = {0};
    for (uint32_t i = 0; i < matmul->product_count; i++)
        plan.reads[family_of(kernels, &matmul->products[i].matrix)] = true;

    const uint64_t chunks = tenon_divide_up(count_columns(matmul), CHUNK_COLUMNS);
    const uint64_t most_gathered = tenon_min(BATCH_VECTORS, (uint64_t)rows * matmul->choices);
    for (enum family family = 0; family < FAMILY_COUNT; family++) {
        if (!plan.reads[family])
            continue;
        const uint64_t bytes = chunks * form_bytes[family];
        plan.own_gathered[family] = reserve_lines(&plan.own_bytes, bytes * most_gathered);
        if (family == FAMILY_FLOAT)
            continue;
        plan.team_rounded[family] = reserve_lines(&plan.team_bytes, tenon_product(bytes, count_vectors(matmul, rows)));
        plan.own_rounded[family] = reserve_lines(&plan.own_bytes, bytes * MOST_ROUNDED_ALONE);
    }
    return plan;
}

/* `rounded` is [chunks, vectors]. */
static void round_vectors(const struct inputs *inputs, enum family family, size_t first, size_t end,
                          unsigned char *rounded)
{
    const struct batch *all = &inputs->all[family];
    const size_t columns = count_columns(inputs->matmul);
    for (size_t vector = first; vector < end; vector++) {
        unsigned char *chunk = rounded + vector * all->vector_stride;
        for (size_t column = 0; column < columns; column += CHUNK_COLUMNS, chunk += all->chunk_stride)
            inputs->kernels->round[family](inputs->matmul->x + vector * columns + column,
                                           (uint32_t)tenon_min(CHUNK_COLUMNS, columns - column), chunk);
    }
}

void inputs_round(struct inputs *inputs, const struct worker *worker, uint32_t rows)
{
    const struct matmul *matmul = inputs->matmul;
    const struct inputs_plan *plan = &inputs->plan;
    const size_t count = count_vectors(matmul, rows);
    inputs->all[FAMILY_FLOAT] = (struct batch){(const unsigned char *)matmul->x, form_bytes[FAMILY_FLOAT],
                                               count_columns(matmul) * sizeof(float), (uint32_t)count};

    const bool alone = count <= MOST_ROUNDED_ALONE;
    const size_t first = alone ? 0 : count * worker->index / worker->count;
    const size_t end = alone ? count : count * (worker->index + 1) / worker->count;
    for (enum family family = FAMILY_FLOAT + 1; family < FAMILY_COUNT; family++) {
        if (!plan->reads[family])
            continue;
        unsigned char *team = matmul->scratch;
        unsigned char *rounded = alone ? inputs->own + plan->own_rounded[family] : team + plan->team_rounded[family];
        inputs->all[family] = (struct batch){rounded, count * form_bytes[family], form_bytes[family], (uint32_t)count};
        round_vectors(inputs, family, first, end, rounded);
    }
    if (!alone && plan->team_bytes > 0)
        team_barrier(worker);
}

/* An expert's vectors lie apart. Copied side by side, they are read at fixed offsets from one address. */
static struct batch gather_vectors(const struct inputs *inputs, enum family family, const uint32_t *vectors,
                                   uint32_t count)
{
    const struct batch *all = &inputs->all[family];
    if (inputs->matmul->choices == 0 || count == 1)
        return (struct batch){batch_chunk(all, vectors[0], 0), all->chunk_stride, all->vector_stride, count};

    const bool is_rows = family == FAMILY_FLOAT;
    const size_t pieces = is_rows ? 1 : tenon_divide_up(count_columns(inputs->matmul), CHUNK_COLUMNS);
    unsigned char *copies = inputs->own + inputs->plan.own_gathered[family];
    unsigned char *copy = copies;
    for (uint32_t piece = 0; piece < pieces; piece++) {
        for (uint32_t member = 0; member < count; member++, copy += all->vector_stride)
            memcpy(copy, batch_chunk(all, vectors[member], piece), all->vector_stride);
    }
    return (struct batch){copies, is_rows ? all->chunk_stride : count * all->vector_stride, all->vector_stride, count};
}

void inputs_choose(struct inputs *inputs, const struct schedule *schedule, const struct visit *visit)
{
    for (enum family family = 0; family < FAMILY_COUNT; family++) {
        if (inputs->plan.reads[family])
            inputs->chosen[family] = gather_vectors(inputs, family, schedule->vectors + visit->first, visit->count);
    }
}
