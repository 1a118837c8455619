#include "core/engine/images/rig.h"

#include <stdlib.h>
#include <string.h>

#include "support/paths.h"

/* Rows are further apart than they are long, as in a host's frame buffer. */
#define ROW_PADDING 5

const char *const vision_cases[VISION_CASE_COUNT] = {"gemma4-vision", "gemma4-e-vision", "qwen35-vision"};

const char *case_file(const char *name, const char *file)
{
    return model_file(format_text("%s/%s", name, file));
}

tenon_model *open_seeing_model(const char *name, enum packaging packaging, tenon_model_options options)
{
    static const char *const files[PACKAGING_COUNT] = {"model.gguf", "model-ollama.gguf", "hf"};
    options.projector = packaging == WITH_MMPROJ ? case_file(name, "mmproj.gguf") : NULL;
    options.own_projector = 1;
    if (packaging != IN_FOLDER) /* only the folder knows its processor's limit */
        options.image_tokens = strstr(name, "gemma") ? 70 : 90;
    tenon_model *model = NULL;
    ASSERT_OK(try_cpu_model(case_file(name, files[packaging]), options, &model, &error));
    return model;
}

tenon_image *draw_picture(tenon_model *model, uint32_t width, uint32_t height, uint8_t brighter)
{
    const size_t row_bytes = 3 * (size_t)width + ROW_PADDING;
    uint8_t *rgb = calloc(height, row_bytes);
    cr_assert_not_null(rgb);
    for (size_t y = 0; y < height; y++) {
        for (size_t x = 0; x < width; x++) {
            for (size_t channel = 0; channel < 3; channel++)
                rgb[y * row_bytes + 3 * x + channel] = (uint8_t)((7 * x + 13 * y + 85 * channel) ^ (x * y / 8));
        }
    }
    rgb[height * row_bytes - ROW_PADDING - 1] += brighter;
    tenon_image *image = NULL;
    ASSERT_OK(tenon_image_create(model, rgb, width, height, row_bytes, &image, &error));
    free(rgb);
    return image;
}

void draw_chat_pictures(tenon_model *model, tenon_image *images[2])
{
    images[0] = draw_picture(model, 211, 137, 0);
    images[1] = draw_picture(model, 17, 29, 0);
}
