#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <tenon/image.h>

#include "pictures/formats.h"

#define FIRST_READ_BYTES (1U << 20)

static bool fail_for_memory(struct failure *failure, const char *name)
{
    return fail(failure, "Use a smaller picture.", "there is not enough memory for %s", name);
}

bool decoding_allocate(struct decoding *decoding, uint32_t width, uint32_t height, unsigned channels)
{
    if (width > TENON_MOST_IMAGE_SIDE || height > TENON_MOST_IMAGE_SIDE || width * height > MOST_PICTURE_PIXELS)
        return fail(decoding->failure, "Make the picture smaller.",
                    "%s has %u x %u pixels, but the limits are %u on a side and %u in all", decoding->name, width,
                    height, TENON_MOST_IMAGE_SIDE, MOST_PICTURE_PIXELS);
    decoding->picture = (struct picture){calloc((size_t)width * height, channels), width, height};
    return decoding->picture.rgb || fail_for_memory(decoding->failure, decoding->name);
}

bool decoding_fail(struct decoding *decoding, const char *format, const char *reason)
{
    return fail(decoding->failure, "Fetch the picture again, or save it anew as PNG or JPEG.",
                "%s cannot be decoded as %s: %s", decoding->name, format, reason);
}

static bool starts_with(const struct decoding *decoding, const char *signature)
{
    return decoding->length >= strlen(signature) && memcmp(decoding->bytes, signature, strlen(signature)) == 0;
}

static bool decode(struct decoding *decoding)
{
    if (decoding->length > MOST_PICTURE_BYTES)
        return fail(decoding->failure, "Make the picture smaller.", "%s is larger than the limit of %u MiB",
                    decoding->name, MOST_PICTURE_BYTES >> 20);
    if (starts_with(decoding, "\x89PNG"))
        return decode_png(decoding);
    if (starts_with(decoding, "\xFF\xD8\xFF"))
        return decode_jpeg(decoding);
    return fail(decoding->failure, "Convert it to one of those.", "%s is neither a PNG nor a JPEG picture",
                decoding->name);
}

bool picture_decode(const void *bytes, size_t length, const char *name, struct picture *picture,
                    struct failure *failure)
{
    struct decoding decoding = {.bytes = bytes, .length = length, .name = name, .failure = failure};
    const bool decoded =
        decode(&decoding) && (turn_upright(&decoding.picture, decoding.orientation) || fail_for_memory(failure, name));
    if (!decoded)
        picture_free(&decoding.picture);
    *picture = decoding.picture;
    return decoded;
}

/* It may be a pipe, or endless, so it is read up to a byte past the limit. */
static bool read_all(FILE *file, const char *path, uint8_t **bytes, size_t *length, struct failure *failure)
{
    for (size_t room = FIRST_READ_BYTES; *length <= MOST_PICTURE_BYTES && !feof(file); room *= 2) {
        uint8_t *grown = realloc(*bytes, room + 1);
        if (!grown)
            return fail_for_memory(failure, path);
        *bytes = grown;
        *length += fread(grown + *length, 1, room + 1 - *length, file);
        if (ferror(file))
            return fail_system(failure, "read", path);
    }
    return true;
}

bool picture_read(const char *path, struct picture *picture, struct failure *failure)
{
    *picture = (struct picture){0};
    FILE *file = fopen(path, "rbe");
    if (!file)
        return fail_system(failure, "read", path);
    uint8_t *bytes = NULL;
    size_t length = 0;
    const bool decoded =
        read_all(file, path, &bytes, &length, failure) && picture_decode(bytes, length, path, picture, failure);
    free(bytes);
    (void)fclose(file);
    return decoded;
}

void picture_free(struct picture *picture)
{
    free(picture->rgb);
    *picture = (struct picture){0};
}
