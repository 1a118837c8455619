/* Running a context's projector: one picture, in one step. It keeps the rows of the latest. */
#ifndef TENON_CORE_ENGINE_IMAGES_ENCODER_H
#define TENON_CORE_ENGINE_IMAGES_ENCODER_H

#include "engine/images/image.h"
#include "graph/executor.h"

struct encoder {
    tenon_arena arena;
    const struct executor *executor; /* NULL if the context has no use for a projector */
    uint32_t output;                 /* of the graph's */
    uint32_t width;
    uint32_t *counting; /* 0, 1, 2 and so on: the indices of the rows, and the numbers of the pages */
    void *feeds[MOST_FEEDS];

    float *rows;
    bool has_rows;
    tenon_sha256_digest digest; /* of the image that they belong to */
};

/* `encoder` starts zeroed, and needs encoder_free() either way. Keeps `executor`. */
tenon_status encoder_create(struct encoder *encoder, const struct executor *executor, tenon_fault *fault);

void encoder_free(struct encoder *encoder);

/* Leaves the image's rows in `encoder->rows`. Needs the context's locks. */
tenon_status encoder_run(struct encoder *encoder, const tenon_image *image, tenon_fault *fault);

#endif
