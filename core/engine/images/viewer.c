#include "engine/images/viewer.h"

#include <inttypes.h>
#include <string.h>

#include "engine/context.h"
#include "engine/results.h"
#include "sdk/checked.h"
#include "sdk/shape.h"

/* This is how the batch stays between images, so text costs nothing to prepare. */
static void feed_text(const struct viewer *viewer, struct batch *batch)
{
    batch->work.inputs[viewer->rows_input] = viewer->zeros;
    batch->work.inputs[viewer->is_text_input] = viewer->ones;
    batch->work.inputs[INPUT_POSITIONS] = batch->inputs[INPUT_POSITIONS];
    batch->rows[TENON_ROWS_TOKENS].ends = NULL;
}

tenon_status viewer_create(tenon_context *context, tenon_fault *fault)
{
    if (tenon_model_image_tokens(context->model) == 0)
        return TENON_OK;
    const struct graph *graph = &context->model->network.graph;
    const struct graph_feed *rows = graph_find_feed(graph, PASS_MODEL, TENON_IMAGE_ROWS);
    struct viewer *viewer = &context->viewer;
    viewer->rows_input = rows->input;
    viewer->is_text_input = graph_find_feed(graph, PASS_MODEL, TENON_IS_TEXT)->input;

    tenon_arena *arena = &viewer->arena;
    const uint32_t count = context->plan.capacity.step_tokens;
    viewer->zeros = tenon_arena_allocate(arena, count, tenon_shape_elements(&rows->shape) * sizeof *viewer->zeros);
    viewer->ones = tenon_arena_allocate(arena, count, sizeof *viewer->ones);
    viewer->ids = tenon_arena_allocate(arena, count, sizeof *viewer->ids);
    viewer->positions = tenon_arena_allocate(arena, count, MOST_POSITION_AXES * sizeof *viewer->positions);
    viewer->span_ends = tenon_arena_allocate(arena, count, sizeof *viewer->span_ends);
    if (!viewer->zeros || !viewer->ones || !viewer->ids || !viewer->positions || !viewer->span_ends)
        return tenon_fail_memory(fault, "the rows of images");
    for (uint32_t row = 0; row < count; row++)
        viewer->ones[row] = 1;
    feed_text(viewer, &context->batch);
    return encoder_create(&viewer->encoder, &context->executor, fault);
}

void viewer_free(struct viewer *viewer)
{
    encoder_free(&viewer->encoder);
    tenon_arena_free(&viewer->arena);
}

static void feed_image(tenon_context *context, const struct sequence *sequence, const tenon_image *image,
                       uint32_t shown, uint32_t count)
{
    const struct projector *projector = &context->model->projector;
    const tenon_image_layout *layout = &image->layout;
    struct viewer *viewer = &context->viewer;
    struct batch *batch = &context->batch;
    const uint32_t origin =
        sequence_position(sequence, sequence->length) - (uint32_t)tenon_min(shown, layout->positions);
    int32_t *position = viewer->positions;
    for (uint32_t token = shown; token < shown + count; token++) {
        for (uint32_t axis = 0; axis < batch->position_axes; axis++) {
            const uint32_t offset = projector->vision.position
                                        ? projector->vision.position(projector->traits.settings, layout, token, axis)
                                        : token;
            *position++ = (int32_t)(origin + offset);
        }
        viewer->span_ends[token - shown] = sequence->length + count;
    }
    batch->work.inputs[viewer->rows_input] = viewer->encoder.rows + (size_t)shown * viewer->encoder.width;
    batch->work.inputs[viewer->is_text_input] = viewer->zeros;
    batch->work.inputs[INPUT_POSITIONS] = viewer->positions;
    if (projector->traits.flags & TENON_IMAGE_IS_SPAN)
        batch->rows[TENON_ROWS_TOKENS].ends = viewer->span_ends;
}

tenon_status viewer_step(tenon_context *context, uint32_t sequence, const tenon_image *image, uint32_t shown,
                         tenon_fault *fault)
{
    struct viewer *viewer = &context->viewer;
    TENON_TRY(encoder_run(&viewer->encoder, image, fault));
    const uint32_t count = (uint32_t)tenon_min(image->layout.tokens - shown, context->plan.capacity.step_tokens);
    image_write_ids(image, shown, count, viewer->ids);
    feed_image(context, &context->sequences.list[sequence], image, shown, count);

    tenon_run run = {.sequence = sequence, .tokens = viewer->ids, .token_count = count};
    bool finished = false;
    const tenon_status status = context_step(context, &run, 1, &finished, fault);
    feed_text(viewer, &context->batch);
    return status;
}

static tenon_status evaluate(tenon_context *context, uint32_t index, const tenon_image *image, tenon_fault *fault)
{
    struct sequence *sequence = NULL;
    TENON_TRY(image_check_model(image, context->model, fault));
    TENON_TRY(context_idle_sequence(context, index, &sequence, fault));
    TENON_TRY(context_check_room(context, sequence, image->layout.tokens, fault));
    const uint32_t start = sequence->length;
    TENON_TRY(viewer_step(context, index, image, 0, fault));
    while (sequence->length - start < image->layout.tokens) {
        context_yield(context);
        TENON_TRY(viewer_step(context, index, image, sequence->length - start, fault));
    }
    return TENON_OK;
}

tenon_status tenon_evaluate_image(tenon_context *context, uint32_t sequence, const tenon_image *image,
                                  tenon_error **error)
{
    if (!context || !image)
        return refuse_null(__func__, error);
    tenon_fault fault = {0};
    tenon_status status = context_enter(context, &fault);
    if (status == TENON_OK) {
        status = evaluate(context, sequence, image, &fault);
        context_unlock(context);
    }
    return conclude(status, &fault, error);
}

static tenon_status encode(tenon_context *context, const tenon_image *image, float *rows, uint64_t capacity,
                           uint64_t *count, tenon_fault *fault)
{
    struct encoder *encoder = &context->viewer.encoder;
    TENON_TRY(image_check_model(image, context->model, fault));
    *count = (uint64_t)image->layout.tokens * encoder->width;
    if (*count > capacity)
        return tenon_fail(fault, TENON_ERR_TOO_SMALL, "call again with room for them",
                          "the image's rows have %" PRIu64 " numbers, but there is room for %" PRIu64, *count,
                          capacity);
    TENON_TRY(context_enter(context, fault));
    const tenon_status status = encoder_run(encoder, image, fault);
    if (status == TENON_OK && rows)
        memcpy(rows, encoder->rows, *count * sizeof *rows);
    context_unlock(context);
    return status;
}

tenon_status tenon_image_encode(tenon_context *context, const tenon_image *image, float *rows, uint64_t capacity,
                                uint64_t *count, tenon_error **error)
{
    if (count)
        *count = 0;
    if (!context || !image || (!rows && capacity > 0) || !count)
        return refuse_null(__func__, error);
    tenon_fault fault = {0};
    return conclude(encode(context, image, rows, capacity, count, &fault), &fault, error);
}
