/* A matmul is cut into units: one panel of one product, times one batch of vectors. A unit is computed by one worker
 * in one way, so the results do not depend on who takes it. */
#include "matmul/matmul.h"

#include <string.h>

#include "matmul/schedule.h"
#include "matmul/stored.h"
#include "sdk/checked.h"

/* Up to this many vectors, each worker rounds them all for itself, which is quicker than meeting at a barrier. */
#define MOST_ROUNDED_ALONE 2U

static const size_t chunk_bytes[FAMILY_COUNT] = {
    [FAMILY_SMALL] = sizeof(struct small_chunk),
    [FAMILY_SUPER] = sizeof(struct super_chunk),
    [FAMILY_WIDE] = sizeof(struct wide_chunk),
};

/* Offsets into the scratch: the team's part, then a part for each worker. */
struct scratch_plan {
    uint64_t team_rounded[FAMILY_COUNT];
    uint64_t team_bytes;
    uint64_t own_rounded[FAMILY_COUNT];
    uint64_t own_sums;
    uint64_t own_schedule;
    uint64_t own_decoded;
    uint64_t own_bytes;
};

/* A product, and what every unit of it needs to know. */
struct part {
    const struct product *product;
    enum family family;
    uint64_t panels;
    uint64_t panel_bytes;
    uint64_t expert_bytes;
};

/* One worker's view of a matmul. */
struct run {
    const struct matmul *matmul;
    struct matmul_kernels kernels;
    struct part parts[MATMUL_MOST_PRODUCTS];
    struct schedule schedule;
    uint32_t vector_count;
    unsigned char *rounded[FAMILY_COUNT]; /* [chunks, vectors]; NULL for a form that no product reads */
    struct panel_sums *sums;
    struct panel_sums *up_sums;
    float *decoded;
};

/* The family whose form of the activations a matrix is multiplied by. */
static enum family family_of(const struct matmul_kernels *kernels, const struct matrix *matrix)
{
    if (matrix->layout != LAYOUT_AS_STORED)
        return formats[matrix->layout].family;
    return kernels->multiply_codebooks && has_large_codebook(matrix->type) ? FAMILY_SUPER : FAMILY_FLOAT;
}

static bool needs_rounding(const struct matmul_kernels *kernels, const struct matmul *matmul, enum family family)
{
    for (uint32_t i = 0; i < matmul->product_count; i++) {
        if (family_of(kernels, &matmul->products[i].matrix) == family)
            return family != FAMILY_FLOAT;
    }
    return false;
}

static uint64_t count_vectors(const struct matmul *matmul, uint32_t rows)
{
    return (uint64_t)rows * (matmul->choices && matmul->x_per_choice ? matmul->choices : 1);
}

static uint64_t reserve(uint64_t *total, uint64_t bytes)
{
    const uint64_t offset = *total;
    *total = tenon_round_up(tenon_sum(offset, bytes), LINE_BYTES);
    return offset;
}

static struct scratch_plan plan_scratch(const struct matmul_kernels *kernels, const struct matmul *matmul,
                                        uint32_t rows)
{
    struct scratch_plan plan = {0};
    const uint64_t chunks = tenon_divide_up(matmul->products[0].matrix.inputs, CHUNK_COLUMNS);
    for (enum family family = 0; family < FAMILY_COUNT; family++) {
        if (!needs_rounding(kernels, matmul, family))
            continue;
        const uint64_t bytes = chunks * chunk_bytes[family];
        plan.team_rounded[family] = reserve(&plan.team_bytes, tenon_product(bytes, count_vectors(matmul, rows)));
        plan.own_rounded[family] = reserve(&plan.own_bytes, bytes * MOST_ROUNDED_ALONE);
    }
    uint64_t decoded_bytes = 0;
    for (uint32_t i = 0; i < matmul->product_count; i++) {
        const struct matrix *matrix = &matmul->products[i].matrix;
        if (matrix->layout == LAYOUT_AS_STORED)
            decoded_bytes = tenon_max(decoded_bytes, stored_scratch_bytes(matrix->type));
    }
    plan.own_sums = reserve(&plan.own_bytes, sizeof(struct panel_sums) * 2 * BATCH_VECTORS);
    plan.own_schedule = reserve(&plan.own_bytes, schedule_bytes(matmul, rows));
    plan.own_decoded = reserve(&plan.own_bytes, decoded_bytes);
    return plan;
}

uint64_t matmul_scratch_bytes(const struct matmul *matmul, uint32_t max_rows, uint32_t worker_count)
{
    const struct matmul_kernels kernels = matmul_kernels_for(matmul->products[0].matrix.isa);
    const struct scratch_plan plan = plan_scratch(&kernels, matmul, max_rows);
    return tenon_sum(plan.team_bytes, tenon_product(plan.own_bytes, worker_count));
}

static void round_vectors(const struct run *run, enum family family, size_t first, size_t end)
{
    const size_t inputs = run->matmul->products[0].matrix.inputs;
    for (size_t vector = first; vector < end; vector++) {
        for (size_t column = 0; column < inputs; column += CHUNK_COLUMNS) {
            const size_t place = column / CHUNK_COLUMNS * run->vector_count + vector;
            run->kernels.round[family](run->matmul->x + vector * inputs + column,
                                       (uint32_t)tenon_min(CHUNK_COLUMNS, inputs - column),
                                       run->rounded[family] + place * chunk_bytes[family]);
        }
    }
}

static struct part part_of(const struct matmul_kernels *kernels, const struct product *product)
{
    const struct matrix *matrix = &product->matrix;
    return (struct part){product, family_of(kernels, matrix), tenon_divide_up(matrix->outputs, PANEL_ROWS),
                         matrix_panel_bytes(matrix), matrix_expert_bytes(matrix)};
}

static void prepare(struct run *run, const struct worker *worker, const struct matmul *matmul, uint32_t rows)
{
    const struct matmul_kernels kernels = matmul_kernels_for(matmul->products[0].matrix.isa);
    const struct scratch_plan plan = plan_scratch(&kernels, matmul, rows);
    unsigned char *team = matmul->scratch;
    unsigned char *own = team + plan.team_bytes + worker->index * plan.own_bytes;
    *run = (struct run){
        .matmul = matmul,
        .kernels = kernels,
        .schedule = schedule_make(matmul, rows, own + plan.own_schedule),
        .vector_count = (uint32_t)count_vectors(matmul, rows),
        .sums = (struct panel_sums *)(own + plan.own_sums),
        .up_sums = (struct panel_sums *)(own + plan.own_sums) + BATCH_VECTORS,
        .decoded = (float *)(own + plan.own_decoded),
    };
    for (uint32_t i = 0; i < matmul->product_count; i++)
        run->parts[i] = part_of(&kernels, &matmul->products[i]);

    const size_t count = run->vector_count;
    const bool alone = count <= MOST_ROUNDED_ALONE;
    const size_t first = alone ? 0 : count * worker->index / worker->count;
    const size_t end = alone ? count : count * (worker->index + 1) / worker->count;
    for (enum family family = 0; family < FAMILY_COUNT; family++) {
        if (!needs_rounding(&kernels, matmul, family))
            continue;
        run->rounded[family] = alone ? own + plan.own_rounded[family] : team + plan.team_rounded[family];
        round_vectors(run, family, first, end);
    }
    if (!alone && plan.team_bytes > 0)
        team_barrier(worker);
}

static struct batch batch_of(const struct run *run, enum family family, const struct visit *visit)
{
    struct batch batch = {.vectors = run->schedule.vectors + visit->first, .count = visit->count};
    if (family == FAMILY_FLOAT) {
        batch.data = (const unsigned char *)run->matmul->x;
        batch.chunk_stride = CHUNK_COLUMNS * sizeof(float);
        batch.vector_stride = run->matmul->products[0].matrix.inputs * sizeof(float);
    } else {
        batch.data = run->rounded[family];
        batch.chunk_stride = run->vector_count * chunk_bytes[family];
        batch.vector_stride = chunk_bytes[family];
    }
    return batch;
}

static uint32_t rows_in_panel(const struct matrix *matrix, size_t panel)
{
    return (uint32_t)tenon_min(PANEL_ROWS, matrix->outputs - panel * PANEL_ROWS);
}

/* Sets `sums` to the product and its bias. */
static void compute_panel(const struct run *run, const struct part *part, const struct visit *visit, size_t panel,
                          struct panel_sums *sums)
{
    const struct product *product = part->product;
    const struct matrix *matrix = &product->matrix;
    const uint32_t rows = rows_in_panel(matrix, panel);
    struct panel_sums bias = {0};
    if (product->bias)
        memcpy(bias.rows, product->bias + (size_t)visit->expert * matrix->outputs + panel * PANEL_ROWS,
               rows * sizeof(float));
    for (uint32_t member = 0; member < visit->count; member++)
        sums[member] = bias;

    const enum family family = part->family;
    const struct batch batch = batch_of(run, family, visit);
    const unsigned char *data = matrix->data;
    data += visit->expert * part->expert_bytes + panel * part->panel_bytes;
    const struct stored_panel stored = {matrix->type, rows, matrix->inputs, data};
    if (matrix->layout != LAYOUT_AS_STORED)
        run->kernels.multiply[family](&(struct panel){matrix->layout, matrix->inputs, data}, &batch, sums);
    else if (family == FAMILY_FLOAT)
        stored_multiply(&run->kernels, &stored, &batch, sums, run->decoded);
    else
        run->kernels.multiply_codebooks(&stored, &batch, sums);
}

SPECIALISED void store_rows(const struct product *product, size_t at, float *restrict sums, size_t rows)
{
    if (product->residual) {
        for (size_t row = 0; row < rows; row++)
            sums[row] += product->residual[at + row];
    }
    memcpy(product->result + at, sums, rows * sizeof(float));
}

static void run_unit(const struct run *run, const struct part *part, const struct visit *visit, size_t panel)
{
    const struct product *product = part->product;
    const struct gating *gating = &run->matmul->gating;
    compute_panel(run, part, visit, panel, run->sums);
    if (gating->combine) {
        compute_panel(run, &run->parts[1], visit, panel, run->up_sums);
        gating->combine(gating->parameters, (float *)run->sums, (float *)run->up_sums, visit->count * PANEL_ROWS);
    }

    const uint32_t rows = rows_in_panel(&product->matrix, panel);
    for (uint32_t member = 0; member < visit->count; member++) {
        const size_t result = run->schedule.results[visit->first + member];
        const size_t at = result * product->matrix.outputs + panel * PANEL_ROWS;
        if (rows == PANEL_ROWS) /* a known length becomes vector code */
            store_rows(product, at, run->sums[member].rows, PANEL_ROWS);
        else
            store_rows(product, at, run->sums[member].rows, rows);
    }
}

void matmul_run(const struct worker *worker, const struct matmul *matmul, uint32_t rows)
{
    struct run run;
    prepare(&run, worker, matmul, rows);
    uint64_t panels = 0;
    for (uint32_t i = 0; i < (matmul->gating.combine ? 1 : matmul->product_count); i++)
        panels += run.parts[i].panels;
    if (panels == 0)
        return;

    struct share share = {.total = panels * run.schedule.visit_count};
    while (share_claim(worker, &share)) {
        for (uint64_t unit = share.first; unit < share.end; unit++) {
            const struct part *part = run.parts;
            uint64_t panel = unit % panels;
            for (; panel >= part->panels; part++)
                panel -= part->panels;
            run_unit(&run, part, &run.schedule.visits[unit / panels], panel);
        }
    }
}
