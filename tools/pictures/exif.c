/* Which way up a camera was held. */
#include <stdlib.h>
#include <string.h>

#include "pictures/formats.h"

#define TIFF_HEADER_BYTES 8
#define ENTRY_BYTES 12
#define ORIENTATION_TAG 0x112
#define TYPE_LONG 4

static uint32_t number_at(const uint8_t *bytes, unsigned size, bool big_endian)
{
    uint32_t number = 0;
    for (unsigned i = 0; i < size; i++)
        number = number << 8 | bytes[big_endian ? i : size - 1 - i];
    return number;
}

unsigned exif_orientation(const uint8_t *exif, size_t length)
{
    if (length < TIFF_HEADER_BYTES || (memcmp(exif, "MM", 2) != 0 && memcmp(exif, "II", 2) != 0))
        return 0;
    const bool big_endian = exif[0] == 'M';
    size_t at = number_at(exif + 4, 4, big_endian);
    if (at > length - 2)
        return 0;
    uint32_t entries = number_at(exif + at, 2, big_endian);
    for (at += 2; entries > 0 && length - at >= ENTRY_BYTES; entries--, at += ENTRY_BYTES) {
        if (number_at(exif + at, 2, big_endian) != ORIENTATION_TAG)
            continue;
        const unsigned size = number_at(exif + at + 2, 2, big_endian) == TYPE_LONG ? 4 : 2;
        const uint32_t orientation = number_at(exif + at + 8, size, big_endian);
        return orientation <= 8 ? orientation : 0;
    }
    return 0;
}

bool turn_upright(struct picture *picture, unsigned orientation)
{
    if (orientation <= 1)
        return true;
    const bool swaps_axes = orientation >= 5;
    const bool from_right = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
    const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    const struct picture stored = *picture;
    const struct picture upright = {.rgb = malloc((size_t)stored.width * stored.height * 3),
                                    .width = swaps_axes ? stored.height : stored.width,
                                    .height = swaps_axes ? stored.width : stored.height};
    if (!upright.rgb)
        return false;

    for (size_t y = 0; y < stored.height; y++) {
        const size_t down = from_bottom ? stored.height - 1 - y : y;
        for (size_t x = 0; x < stored.width; x++) {
            const size_t across = from_right ? stored.width - 1 - x : x;
            const size_t place = swaps_axes ? across * upright.width + down : down * upright.width + across;
            memcpy(upright.rgb + 3 * place, stored.rgb + 3 * (y * stored.width + x), 3);
        }
    }
    picture_free(picture);
    *picture = upright;
    return true;
}
