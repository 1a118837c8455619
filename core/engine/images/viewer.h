/* Showing images to a context's model. Such a step has one sequence, and only tokens of one image. */
#ifndef TENON_CORE_ENGINE_IMAGES_VIEWER_H
#define TENON_CORE_ENGINE_IMAGES_VIEWER_H

#include "engine/images/encoder.h"

/* All zero for a model that takes no images. The arrays have room for a step. */
struct viewer {
    struct encoder encoder;
    tenon_arena arena;
    uint32_t rows_input; /* where the model's two feeds lie among a step's inputs */
    uint32_t is_text_input;
    float *zeros;
    float *ones;
    int32_t *ids;
    int32_t *positions;
    uint32_t *span_ends;
};

/* For a context that has its executor and its batch. It needs viewer_free() either way. */
tenon_status viewer_create(tenon_context *context, tenon_fault *fault);

void viewer_free(struct viewer *viewer);

/* Appends as many more of an image's tokens as a step holds, to a sequence that ends with the first `shown` of them and
 * has room for the rest. Needs the context's locks. */
tenon_status viewer_step(tenon_context *context, uint32_t sequence, const tenon_image *image, uint32_t shown,
                         tenon_fault *fault);

#endif
