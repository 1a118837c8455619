/* A picture as square patches in reading order, of which each square block becomes one token. */
#ifndef TENON_SDK_ARCH_VISION_PATCHES_H
#define TENON_SDK_ARCH_VISION_PATCHES_H

#include <tenon/plugin/vision.h>

#define TENON_MOST_PATCHES 65536u

/* The feeds that tenon_feed_patches() knows. */
#define TENON_FEED_PATCHES "patches" /* F32 [3 * side * side]: by channel, row and column */
#define TENON_FEED_CELLS "cells"     /* I32 [2]: a patch's row and column */
#define TENON_FEED_BLOCKS "blocks"   /* I32 [block_side * block_side], on the output rows: a token's patches */

typedef struct tenon_patching {
    uint32_t side;       /* of a patch, in pixels */
    uint32_t block_side; /* in patches */
    uint32_t most_tokens;
    float mean[3]; /* a byte becomes (byte / 255 - mean) / deviation */
    float deviation[3];
} tenon_patching;

/* Of a token, in pixels. */
static inline uint32_t tenon_token_side(const tenon_patching *patching)
{
    return patching->side * patching->block_side;
}

/* For a picture that is resized to this many tokens across and down, each with a position of its own. */
void tenon_lay_out(const tenon_patching *patching, uint32_t across, uint32_t down, tenon_image_layout *layout);

/* For tenon_vision.prepare, with such a layout. */
tenon_status tenon_prepare_by_resizing(const void *settings, const tenon_image_layout *layout,
                                       const tenon_pixels *pixels, uint8_t *prepared, tenon_fault *fault);

/* Does nothing for another name. */
void tenon_feed_patches(const tenon_patching *patching, const tenon_image_layout *layout, const uint8_t *prepared,
                        const char *name, void *rows);

#endif
