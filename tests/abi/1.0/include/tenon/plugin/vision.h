/* An optional table of an architecture plugin's: how a picture becomes tokens of its model (docs/images.md).
 *
 * The encoder is a graph of its own, from a source of its own. It takes a picture in one step, as one sequence, so it
 * may write a cache more than once. Its token rows are the picture's patches. Its output rows are the image's tokens,
 * and its output is TENON_IMAGE_ROWS. */
#ifndef TENON_PLUGIN_VISION_H
#define TENON_PLUGIN_VISION_H

#include <tenon/plugin/graph.h>

#define TENON_VISION_TABLE "tenon.vision/1"

/* A model's source has this key, as true, while it is built with a projector. The model then asks for two F32 feeds.
 * For an image's token they hold its row and 0, and its id is 0. For any other they hold zeros and 1. */
#define TENON_KEY_TAKES_IMAGES "tenon.takes_images"
#define TENON_IMAGE_ROWS "image_rows" /* [width] */
#define TENON_IS_TEXT "is_text"       /* [1] */

enum { TENON_IMAGE_IS_SPAN = 1 << 0 /* its tokens see each other, so the model takes them in one step */ };

typedef struct tenon_projector {
    uint32_t size;
    uint32_t flags;       /* TENON_IMAGE_* */
    uint32_t most_tokens; /* of one image */
    uint32_t reserved;

    /* Tokens, as they are spelled: what a template writes for an image, and what comes before and after its rows. */
    const char *placeholder;
    const char *opening;
    const char *closing;

    const void *settings; /* the plugin's own */
} tenon_projector;

/* Three bytes for each pixel. This struct never grows. */
typedef struct tenon_pixels {
    const uint8_t *rgb;
    uint64_t row_bytes;
    uint32_t width;
    uint32_t height;
} tenon_pixels;

/* What a picture of some size becomes. Together with its prepared bytes, this is the image's identity. */
typedef struct tenon_image_layout {
    uint32_t size;
    uint32_t patches;
    uint32_t tokens;
    uint32_t positions; /* how many its tokens use up, from 1 to `tokens` */
    uint32_t width;     /* these two are the plugin's own */
    uint32_t height;
    uint64_t bytes; /* that prepare() writes */
} tenon_image_layout;

/* The first two report failure through the source. The others: [any thread, concurrently] */
typedef struct tenon_vision {
    uint32_t size;
    uint32_t reserved;

    /* Translates `source`, which is a projector's file or the model's own opened again, and drops all tensors but the
     * encoder's. `model` is translated already. `most_tokens` is the host's wish, or 0. The result lives in memory from
     * `source`. NULL without a failure means that there is no encoder in it. */
    const tenon_projector *(*open)(tenon_source *source, tenon_source *model, uint32_t most_tokens);

    void (*build)(tenon_graph *graph);

    /* Fills in `layout`, which has its size. Neither side is 0, nor more than TENON_MOST_IMAGE_SIDE. */
    tenon_status (*measure)(const void *settings, uint32_t width, uint32_t height, tenon_image_layout *layout,
                            tenon_fault *fault);

    /* Turns the picture into what the core keeps of it: usually, resizes it. */
    tenon_status (*prepare)(const void *settings, const tenon_image_layout *layout, const tenon_pixels *pixels,
                            uint8_t *prepared, tenon_fault *fault);

    /* Writes all the rows of the encoder's feed called `name`. */
    void (*feed)(const void *settings, const tenon_image_layout *layout, const uint8_t *prepared, const char *name,
                 void *rows);

    /* How far a token's rotary position on `axis` lies after the image's first. If NULL, they count on as in text. */
    uint32_t (*position)(const void *settings, const tenon_image_layout *layout, uint32_t token, uint32_t axis);
} tenon_vision;

#endif
