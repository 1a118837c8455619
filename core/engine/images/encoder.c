#include "engine/images/encoder.h"

#include <string.h>

#include "engine/model.h"
#include "model/source.h"
#include "sdk/shape.h"
#include "sdk/types/finite.h"
#include "sdk/types/types.h"

tenon_status encoder_create(struct encoder *encoder, const struct executor *executor, tenon_fault *fault)
{
    const struct graph *graph = &executor->network->graph;
    const struct pass_plan *pass = &executor->plan->passes[PASS_PROJECTOR];
    if (!pass->outputs)
        return TENON_OK;
    encoder->executor = executor;
    encoder->output = graph_find_pass_output(graph, PASS_PROJECTOR, TENON_IMAGE_ROWS);
    encoder->width = graph_output_width(graph, encoder->output);

    tenon_arena *arena = &encoder->arena;
    encoder->rows = tenon_arena_allocate(arena, pass->max_rows[TENON_ROWS_OUTPUTS], encoder->width * sizeof(float));
    encoder->counting = tenon_arena_allocate(arena, pass->max_rows[TENON_ROWS_TOKENS], sizeof *encoder->counting);
    bool has_room = encoder->rows && encoder->counting;
    for (uint32_t i = 0; has_room && i < graph->feed_count; i++) {
        const struct graph_feed *feed = &graph->feeds[i];
        if (feed->pass != PASS_PROJECTOR)
            continue;
        const uint64_t row_bytes = tenon_shape_elements(&feed->shape) * sizeof(float);
        encoder->feeds[i] = tenon_arena_allocate(arena, pass->max_rows[feed->rows], row_bytes);
        has_room = encoder->feeds[i] != NULL;
    }
    if (!has_room)
        return tenon_fail_memory(fault, "the image encoder");
    for (uint32_t row = 0; row < pass->max_rows[TENON_ROWS_TOKENS]; row++)
        encoder->counting[row] = row;
    return TENON_OK;
}

void encoder_free(struct encoder *encoder)
{
    tenon_arena_free(&encoder->arena);
}

static void write_feeds(const struct encoder *encoder, const tenon_image *image, struct step_work *work)
{
    const struct graph *graph = &encoder->executor->network->graph;
    const struct projector *projector = &image->model->projector;
    for (uint32_t i = 0; i < graph->feed_count; i++) {
        if (!encoder->feeds[i])
            continue;
        projector->vision.feed(projector->traits.settings, &image->layout, image->prepared, graph->feeds[i].name,
                               encoder->feeds[i]);
        work->inputs[graph->feeds[i].input] = encoder->feeds[i];
    }
    work->inputs[INPUT_OUTPUT_ROWS] = encoder->counting;
}

/* The pass's one sequence lasts for this step, so it has all the pages, in their order. */
static tenon_status run_step(const struct encoder *encoder, const tenon_image *image, tenon_fault *fault)
{
    const tenon_image_layout *layout = &image->layout;
    const uint32_t patch_starts[] = {0, layout->patches};
    const uint32_t token_starts[] = {0, layout->tokens};
    const tenon_rows patches = {
        .size = sizeof patches, .count = layout->patches, .starts = patch_starts, .indices = encoder->counting};
    const tenon_rows tokens = {
        .size = sizeof tokens, .count = layout->tokens, .starts = token_starts, .indices = encoder->counting};
    const tenon_rows *row_sets[ROW_SET_COUNT] = {[TENON_ROWS_TOKENS] = &patches, [TENON_ROWS_OUTPUTS] = &tokens};
    const uint32_t *page_tables[MOST_CACHE_GROUPS];
    for (uint32_t group = 0; group < MOST_CACHE_GROUPS; group++)
        page_tables[group] = encoder->counting;

    const uint32_t no_slot = TENON_NOWHERE;
    const tenon_step step = {.size = sizeof step,
                             .sequence_count = 1,
                             .rows = row_sets,
                             .lengths = &layout->patches,
                             .page_tables = page_tables,
                             .read_slots = &no_slot,
                             .write_slots = encoder->counting};
    const struct logit_read read = {.output = encoder->output, .row_count = layout->tokens, .to = encoder->rows};
    struct step_work work = {.pass = PASS_PROJECTOR, .step = &step, .reads = &read, .read_count = 1};
    write_feeds(encoder, image, &work);
    return executor_run(encoder->executor, &work, fault);
}

tenon_status encoder_run(struct encoder *encoder, const tenon_image *image, tenon_fault *fault)
{
    if (!encoder->executor)
        return tenon_fail(fault, TENON_ERR_INVALID, "create another context of the model, with its output left NULL",
                          "only a context that computes logits takes images");
    if (encoder->has_rows && memcmp(&encoder->digest, &image->digest, sizeof encoder->digest) == 0)
        return TENON_OK;
    encoder->has_rows = false;
    TENON_TRY(run_step(encoder, image, fault));
    const uint64_t count = (uint64_t)image->layout.tokens * encoder->width;
    if (!tenon_blocks_are_finite(tenon_type_by_id(TENON_TYPE_F32), encoder->rows, count))
        return tenon_fail(fault, TENON_ERR_DAMAGED, TENON_REMEDY_PROJECTOR,
                          "the projector in %s gave numbers that are NaN or infinite, so it is probably damaged",
                          source_path(image->model->builders[PASS_PROJECTOR].source));
    encoder->has_rows = true;
    encoder->digest = image->digest;
    return TENON_OK;
}
