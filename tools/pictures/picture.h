/* Decoding PNG and JPEG. */
#ifndef TENON_TOOLS_PICTURES_PICTURE_H
#define TENON_TOOLS_PICTURES_PICTURE_H

#include <stdint.h>

#include "common/failure.h"

#define MOST_PICTURE_PIXELS (8192U * 8192U)
#define MOST_PICTURE_BYTES (128U << 20) /* of the file */

/* Upright, and on white where it was transparent. */
struct picture {
    uint8_t *rgb; /* three bytes for each pixel, the top row first */
    uint32_t width;
    uint32_t height;
};

/* `name` is for messages. A failure, even for lack of memory, leaves nothing to free. [any thread] */
bool picture_decode(const void *bytes, size_t length, const char *name, struct picture *picture,
                    struct failure *failure);
bool picture_read(const char *path, struct picture *picture, struct failure *failure);

void picture_free(struct picture *picture);

#endif
