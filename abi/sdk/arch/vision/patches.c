#include "sdk/arch/vision/patches.h"

#include <string.h>

#include "sdk/arch/vision/resize.h"

void tenon_lay_out(const tenon_patching *patching, uint32_t across, uint32_t down, tenon_image_layout *layout)
{
    layout->tokens = across * down;
    layout->positions = layout->tokens;
    layout->patches = layout->tokens * patching->block_side * patching->block_side;
    layout->width = across * tenon_token_side(patching);
    layout->height = down * tenon_token_side(patching);
    layout->bytes = (uint64_t)layout->width * layout->height * 3;
}

tenon_status tenon_prepare_by_resizing(const void *settings, const tenon_image_layout *layout,
                                       const tenon_pixels *pixels, uint8_t *prepared, tenon_fault *fault)
{
    (void)settings;
    return tenon_resize(pixels, layout->width, layout->height, prepared, fault);
}

static void feed_pixels(const tenon_patching *patching, const tenon_image_layout *layout, const uint8_t *prepared,
                        float *numbers)
{
    float levels[3][UINT8_MAX + 1];
    for (int channel = 0; channel < 3; channel++) {
        for (int byte = 0; byte <= UINT8_MAX; byte++)
            levels[channel][byte] = ((float)byte / UINT8_MAX - patching->mean[channel]) / patching->deviation[channel];
    }

    const size_t side = patching->side;
    const size_t columns = layout->width / side;
    for (size_t patch = 0; patch < layout->patches; patch++) {
        const uint8_t *corner = prepared + 3 * side * (patch / columns * layout->width + patch % columns);
        for (size_t channel = 0; channel < 3; channel++) {
            for (size_t y = 0; y < side; y++) {
                for (size_t x = 0; x < side; x++)
                    *numbers++ = levels[channel][corner[3 * (y * layout->width + x) + channel]];
            }
        }
    }
}

static void feed_cells(const tenon_patching *patching, const tenon_image_layout *layout, int32_t *cells)
{
    const uint32_t columns = layout->width / patching->side;
    for (uint32_t patch = 0; patch < layout->patches; patch++) {
        *cells++ = (int32_t)(patch / columns);
        *cells++ = (int32_t)(patch % columns);
    }
}

static void feed_blocks(const tenon_patching *patching, const tenon_image_layout *layout, int32_t *ids)
{
    const uint32_t side = patching->block_side;
    const uint32_t columns = layout->width / patching->side;
    const uint32_t across = columns / side;
    for (uint32_t token = 0; token < layout->tokens; token++) {
        const uint32_t corner = side * (token / across * columns + token % across);
        for (uint32_t member = 0; member < side * side; member++)
            *ids++ = (int32_t)(corner + member / side * columns + member % side);
    }
}

void tenon_feed_patches(const tenon_patching *patching, const tenon_image_layout *layout, const uint8_t *prepared,
                        const char *name, void *rows)
{
    if (strcmp(name, TENON_FEED_PATCHES) == 0)
        feed_pixels(patching, layout, prepared, rows);
    else if (strcmp(name, TENON_FEED_CELLS) == 0)
        feed_cells(patching, layout, rows);
    else if (strcmp(name, TENON_FEED_BLOCKS) == 0)
        feed_blocks(patching, layout, rows);
}
