#include "engine/images/image.h"

#include <inttypes.h>
#include <stddef.h>

#include "engine/model.h"
#include "engine/results.h"
#include "sdk/checked.h"
#include "sdk/os/memory.h"
#include "state/image_ids.h"

_Static_assert(offsetof(tenon_image, prepared) == offsetof(tenon_image, layout) + sizeof(tenon_image_layout),
               "the digest covers no padding");

static tenon_status check_pixels(const tenon_pixels *pixels, tenon_fault *fault)
{
    if (pixels->width == 0 || pixels->height == 0 || pixels->row_bytes < 3 * (uint64_t)pixels->width)
        return tenon_fail(fault, TENON_ERR_INVALID, "give at least one pixel, and three bytes for each",
                          "a picture cannot have %u x %u pixels in rows of %" PRIu64 " bytes", pixels->width,
                          pixels->height, pixels->row_bytes);
    if (pixels->width > TENON_MOST_IMAGE_SIDE || pixels->height > TENON_MOST_IMAGE_SIDE)
        return tenon_fail(fault, TENON_ERR_LIMIT, "make the picture smaller",
                          "the picture has %u x %u pixels, but the limit is %u on a side", pixels->width,
                          pixels->height, TENON_MOST_IMAGE_SIDE);
    return TENON_OK;
}

static tenon_status measure(const tenon_model *model, const tenon_pixels *pixels, tenon_image_layout *layout,
                            tenon_fault *fault)
{
    const struct projector *projector = &model->projector;
    *layout = (tenon_image_layout){.size = sizeof *layout};
    TENON_TRY(projector->vision.measure(projector->traits.settings, pixels->width, pixels->height, layout, fault));

    const uint32_t most_patches = model->network.graph.passes[PASS_PROJECTOR].most_rows[TENON_ROWS_TOKENS];
    if (layout->positions > 0 && layout->positions <= layout->tokens && layout->tokens <= layout->patches &&
        layout->tokens <= projector->traits.most_tokens && layout->patches <= most_patches)
        return TENON_OK;
    return tenon_fail(fault, TENON_ERR_PLUGIN, TENON_REMEDY_ARCH_PLUGIN,
                      "a picture of %u x %u pixels would become %u patches, %u tokens and %u positions, which is "
                      "outside the encoder's own bounds",
                      pixels->width, pixels->height, layout->patches, layout->tokens, layout->positions);
}

static tenon_status create(tenon_model *model, const tenon_pixels *pixels, tenon_image **created, tenon_fault *fault)
{
    tenon_image_layout layout;
    TENON_TRY(projector_require(model, fault));
    TENON_TRY(check_pixels(pixels, fault));
    TENON_TRY(measure(model, pixels, &layout, fault));
    tenon_image *image = tenon_allocate(1, tenon_sum(sizeof *image, layout.bytes));
    if (!image)
        return tenon_fail_memory(fault, "an image");

    const struct projector *projector = &model->projector;
    const tenon_status status =
        projector->vision.prepare(projector->traits.settings, &layout, pixels, image->prepared, fault);
    if (status != TENON_OK) {
        tenon_free(image);
        return status;
    }
    image->references = 1;
    image->model = model;
    model->references++;
    image->layout = layout;
    image->digest = tenon_sha256((const char *)image + offsetof(tenon_image, layout), sizeof layout + layout.bytes);
    *created = image;
    return TENON_OK;
}

tenon_status tenon_image_create(tenon_model *model, const uint8_t *rgb, uint32_t width, uint32_t height,
                                uint64_t row_bytes, tenon_image **image, tenon_error **error)
{
    if (image)
        *image = NULL;
    if (!model || !rgb || !image)
        return refuse_null(__func__, error);
    const tenon_pixels pixels = {
        .rgb = rgb, .row_bytes = row_bytes ? row_bytes : 3 * (uint64_t)width, .width = width, .height = height};
    tenon_fault fault = {0};
    return conclude(create(model, &pixels, image, &fault), &fault, error);
}

void tenon_image_free(tenon_image *image)
{
    if (!image || --image->references > 0)
        return;
    tenon_model_free(image->model);
    tenon_free(image);
}

uint32_t tenon_image_tokens(const tenon_image *image)
{
    return image ? image->layout.tokens : 0;
}

tenon_status image_check_model(const tenon_image *image, const tenon_model *model, tenon_fault *fault)
{
    if (image->model == model)
        return TENON_OK;
    return tenon_fail(fault, TENON_ERR_INVALID, "create it with the context's own model",
                      "the image was made for another model");
}

void image_write_ids(const tenon_image *image, uint32_t first, uint32_t count, int32_t *ids)
{
    const uint32_t *words = image->digest.words;
    for (uint32_t token = first; token < first + count; token++)
        *ids++ = image_id(words[token % TENON_COUNT(image->digest.words)], token >= image->layout.positions);
}
