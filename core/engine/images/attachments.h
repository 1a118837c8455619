/* The images that came with a request. */
#ifndef TENON_CORE_ENGINE_IMAGES_ATTACHMENTS_H
#define TENON_CORE_ENGINE_IMAGES_ATTACHMENTS_H

#include <tenon/image.h>

#include "text/prompt/prompt.h"

struct attachments {
    tenon_image **images;
    uint32_t *token_counts;
    struct prompt_images for_prompt;
};

/* Keeps the images. `attachments` starts zeroed, and needs attachments_free() either way. */
tenon_status attachments_take(struct attachments *attachments, const tenon_model *model, tenon_image *const *images,
                              uint32_t count, tenon_fault *fault);

void attachments_free(struct attachments *attachments);

/* Replaces the placeholders in a prompt with the ids that tell which images they are (state/image_ids.h). */
void attachments_identify(const struct attachments *attachments, struct chat_prompt *prompt);

#endif
