/* A picture that is ready for its model's encoder. It never changes. */
#ifndef TENON_CORE_ENGINE_IMAGES_IMAGE_H
#define TENON_CORE_ENGINE_IMAGES_IMAGE_H

#include <stdatomic.h>

#include <tenon/image.h>
#include <tenon/plugin/vision.h>

#include "sdk/sha256.h"

struct tenon_image {
    atomic_uint references;
    tenon_model *model;
    tenon_sha256_digest digest; /* of all that follows */
    tenon_image_layout layout;
    uint8_t prepared[];
};

/* Refuses an image that was made for another model. */
tenon_status image_check_model(const tenon_image *image, const tenon_model *model, tenon_fault *fault);

/* Writes the ids that `count` of its tokens have in a sequence, from the one numbered `first` on. */
void image_write_ids(const tenon_image *image, uint32_t first, uint32_t count, int32_t *ids);

#endif
