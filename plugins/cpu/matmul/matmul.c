/* A matmul is cut into units: one panel of one product, times one batch of vectors. A unit is computed by one worker
 * in one way, so the results do not depend on who takes it. */
#include "matmul/matmul.h"

#include <string.h>

#include "matmul/inputs.h"
#include "matmul/stored.h"
#include "sdk/checked.h"

/* Below this, turning the rows of a type with a large codebook into a panel costs more than it saves. */
#define FEWEST_FOR_CODEBOOK_TILES 12U

/* A worker takes as many neighbouring panels at once as it has sums for. One vector then reads the gate and the up
 * in long streams (panel by panel, they ran at half the speed), and a batch stores several lines of each result. */
#define SUM_SLOTS (4U * BATCH_VECTORS)

/* Offsets into the scratch: the team's part, then a part for each worker. */
struct scratch_plan {
    struct inputs_plan inputs;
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
    struct inputs inputs;
    const struct visit *visit; /* the one under way */
    struct panel_sums *sums;
    struct panel_sums *up_sums;
    float *decoded;
};

static struct scratch_plan plan_scratch(const struct matmul_kernels *kernels, const struct matmul *matmul,
                                        uint32_t rows)
{
    struct scratch_plan plan = {.inputs = inputs_plan(kernels, matmul, rows)};
    plan.own_bytes = plan.inputs.own_bytes;
    uint64_t decoded_bytes = 0;
    for (uint32_t i = 0; i < matmul->product_count; i++) {
        const struct matrix *matrix = &matmul->products[i].matrix;
        if (matrix->layout == LAYOUT_AS_STORED)
            decoded_bytes = tenon_max(decoded_bytes, stored_scratch_bytes(matrix->type));
    }
    plan.own_sums = reserve_lines(&plan.own_bytes, sizeof(struct panel_sums) * 2 * SUM_SLOTS);
    plan.own_schedule = reserve_lines(&plan.own_bytes, schedule_bytes(matmul, rows));
    plan.own_decoded = reserve_lines(&plan.own_bytes, decoded_bytes);
    return plan;
}

uint64_t matmul_scratch_bytes(const struct matmul *matmul, uint32_t max_rows, uint32_t worker_count)
{
    const struct matmul_kernels kernels = matmul_kernels_for(matmul->products[0].matrix.isa);
    const struct scratch_plan plan = plan_scratch(&kernels, matmul, max_rows);
    return tenon_sum(plan.inputs.team_bytes, tenon_product(plan.own_bytes, worker_count));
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
    unsigned char *own = team + plan.inputs.team_bytes + worker->index * plan.own_bytes;
    *run = (struct run){
        .matmul = matmul,
        .kernels = kernels,
        .schedule = schedule_make(matmul, rows, own + plan.own_schedule),
        .inputs = {matmul, &run->kernels, plan.inputs, own},
        .sums = (struct panel_sums *)(own + plan.own_sums),
        .up_sums = (struct panel_sums *)(own + plan.own_sums) + SUM_SLOTS,
        .decoded = (float *)(own + plan.own_decoded),
    };
    for (uint32_t i = 0; i < matmul->product_count; i++)
        run->parts[i] = part_of(&kernels, &matmul->products[i]);
    inputs_round(&run->inputs, worker, rows);
}

static uint32_t rows_in_panel(const struct matrix *matrix, size_t panel)
{
    return (uint32_t)tenon_min(PANEL_ROWS, matrix->outputs - panel * PANEL_ROWS);
}

/* Sets `sums` to the product and its bias. */
static void compute_panel(const struct run *run, const struct part *part, size_t panel, struct panel_sums *sums)
{
    const struct visit *visit = run->visit;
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
    const struct batch batch = run->inputs.chosen[family];
    const unsigned char *data = matrix->data;
    data += visit->expert * part->expert_bytes + panel * part->panel_bytes;
    const struct stored_panel stored = {matrix->type, rows, matrix->inputs, data};
    if (matrix->layout != LAYOUT_AS_STORED)
        run->kernels.multiply[family](&(struct panel){matrix->layout, matrix->inputs, data}, &batch, sums);
    else if (family == FAMILY_FLOAT)
        stored_multiply(&run->kernels, &stored, &batch, sums, run->decoded);
    else if (batch.count < FEWEST_FOR_CODEBOOK_TILES && run->kernels.multiply_codebook_rows)
        run->kernels.multiply_codebook_rows(&stored, &batch, sums);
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

static void store_results(const struct run *run, const struct product *product, size_t first, size_t panels)
{
    const struct visit *visit = run->visit;
    for (uint32_t member = 0; member < visit->count; member++) {
        const size_t result = run->schedule.results[visit->first + member];
        for (size_t i = 0; i < panels; i++) {
            const uint32_t rows = rows_in_panel(&product->matrix, first + i);
            const size_t at = result * product->matrix.outputs + (first + i) * PANEL_ROWS;
            float *sums = run->sums[i * visit->count + member].rows;
            if (rows == PANEL_ROWS) /* a known length becomes vector code */
                store_rows(product, at, sums, PANEL_ROWS);
            else
                store_rows(product, at, sums, rows);
        }
    }
}

static void run_panels(const struct run *run, const struct part *part, size_t first, size_t panels)
{
    const struct gating *gating = &run->matmul->gating;
    const uint32_t count = run->visit->count;
    for (size_t i = 0; i < panels; i++)
        compute_panel(run, part, first + i, run->sums + i * count);
    if (gating->combine) {
        for (size_t i = 0; i < panels; i++)
            compute_panel(run, &run->parts[1], first + i, run->up_sums + i * count);
        const uint32_t numbers = (uint32_t)panels * count * PANEL_ROWS;
        gating->combine(gating->parameters, (float *)run->sums, (float *)run->up_sums, numbers);
    }
    store_results(run, part->product, first, panels);
}

/* Does some of the units from `first` to `end`, and says how many. A visit has `visit_units` of them. */
static uint64_t run_units(struct run *run, uint64_t visit_units, uint64_t first, uint64_t end)
{
    const struct visit *visit = &run->schedule.visits[first / visit_units];
    if (visit != run->visit)
        inputs_choose(&run->inputs, &run->schedule, visit);
    run->visit = visit;
    const struct part *part = run->parts;
    uint64_t panel = first % visit_units;
    for (; panel >= part->panels; part++)
        panel -= part->panels;
    const uint64_t panels = tenon_min(tenon_min(end - first, part->panels - panel), SUM_SLOTS / visit->count);
    run_panels(run, part, panel, panels);
    return panels;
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
    while (team_claim_share(worker, &share)) {
        for (uint64_t unit = share.first; unit < share.end;)
            unit += run_units(&run, panels, unit, share.end);
    }
}
