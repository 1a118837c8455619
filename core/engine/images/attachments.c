#include "engine/images/attachments.h"

#include "engine/images/image.h"
#include "engine/model.h"
#include "sdk/os/memory.h"

tenon_status attachments_take(struct attachments *attachments, const tenon_model *model, tenon_image *const *images,
                              uint32_t count, tenon_fault *fault)
{
    if (count == 0)
        return TENON_OK;
    if (count > MOST_PROMPT_IMAGES)
        return tenon_fail(fault, TENON_ERR_LIMIT, "send fewer", "the request has %u images, but the limit is %d", count,
                          MOST_PROMPT_IMAGES);
    attachments->images = tenon_allocate(count, sizeof(tenon_image *));
    attachments->token_counts = tenon_allocate(count, sizeof *attachments->token_counts);
    if (!attachments->images || !attachments->token_counts)
        return tenon_fail_memory(fault, "a request's images");

    const tenon_projector *traits = &model->projector.traits;
    attachments->for_prompt = (struct prompt_images){.markers = {[MARKER_PLACEHOLDER] = traits->placeholder,
                                                                 [MARKER_OPENING] = traits->opening,
                                                                 [MARKER_CLOSING] = traits->closing},
                                                     .token_counts = attachments->token_counts};
    for (uint32_t i = 0; i < count; i++) {
        if (!images[i])
            return tenon_fail(fault, TENON_ERR_INVALID, "give what tenon_image_create() made", "image %u is NULL", i);
        TENON_TRY(image_check_model(images[i], model, fault));
        images[i]->references++;
        attachments->images[i] = images[i];
        attachments->token_counts[i] = images[i]->layout.tokens;
        attachments->for_prompt.count++;
    }
    return TENON_OK;
}

void attachments_free(struct attachments *attachments)
{
    for (uint32_t i = 0; i < attachments->for_prompt.count; i++)
        tenon_image_free(attachments->images[i]);
    tenon_free(attachments->images);
    tenon_free(attachments->token_counts);
}

void attachments_identify(const struct attachments *attachments, struct chat_prompt *prompt)
{
    int32_t *ids = (int32_t *)prompt->id_bytes.data;
    for (const struct image_span *span = chat_prompt_next_image(prompt, 0); span;
         span = chat_prompt_next_image(prompt, span->end))
        image_write_ids(attachments->images[span->image], 0, span->end - span->start, ids + span->start);
}
