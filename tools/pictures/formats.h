/* What the decoders of pictures share. */
#ifndef TENON_TOOLS_PICTURES_FORMATS_H
#define TENON_TOOLS_PICTURES_FORMATS_H

#include "pictures/picture.h"

struct decoding {
    const uint8_t *bytes;
    size_t length;
    const char *name;
    struct failure *failure;
    struct picture picture; /* as it is stored */
    unsigned orientation;   /* EXIF's; 0 if there is none */
};

bool decode_png(struct decoding *decoding);
bool decode_jpeg(struct decoding *decoding);

/* Checks the size against the limits, and makes room for that many pixels of `channels` bytes. */
bool decoding_allocate(struct decoding *decoding, uint32_t width, uint32_t height, unsigned channels);

/* Returns false. */
bool decoding_fail(struct decoding *decoding, const char *format, const char *reason);

/* From EXIF data, which starts with its TIFF header: 1 to 8, or 0 if it has none or cannot be read. */
unsigned exif_orientation(const uint8_t *exif, size_t length);

/* False if memory is short. */
bool turn_upright(struct picture *picture, unsigned orientation);

#endif
