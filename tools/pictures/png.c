/* PNG, through libpng, which leaves by longjmp() when it fails. */
#include <string.h>

#include <png.h>

#include "pictures/formats.h"

struct png_reader {
    struct decoding *decoding;
    size_t at;
    png_structp png;
    png_infop info;
};

static void give_up(png_structp png, png_const_charp reason)
{
    const struct png_reader *reader = png_get_error_ptr(png);
    decoding_fail(reader->decoding, "PNG", reason);
    png_longjmp(png, 1);
}

/* Warnings concern chunks that hold no pixels. */
static void overlook(png_structp png, png_const_charp warning)
{
    (void)png;
    (void)warning;
}

static void read_more(png_structp png, png_bytep to, size_t count)
{
    struct png_reader *reader = png_get_io_ptr(png);
    if (count > reader->decoding->length - reader->at)
        png_error(png, "it is cut short");
    memcpy(to, reader->decoding->bytes + reader->at, count);
    reader->at += count;
}

/* From four bytes for each pixel to three, in place. */
static void lay_on_white(const struct picture *picture)
{
    uint8_t *pixels = picture->rgb;
    for (size_t i = 0; i < (size_t)picture->width * picture->height; i++) {
        const unsigned alpha = pixels[4 * i + 3];
        for (size_t channel = 0; channel < 3; channel++)
            pixels[3 * i + channel] = (uint8_t)((pixels[4 * i + channel] * alpha + 255 * (255 - alpha) + 127) / 255);
    }
}

static bool read_pixels(const struct png_reader *reader)
{
    png_structp png = reader->png;
    png_set_expand(png);
    png_set_strip_16(png);
    png_set_gray_to_rgb(png);
    const int passes = png_set_interlace_handling(png);

    const uint32_t width = png_get_image_width(png, reader->info);
    const uint32_t height = png_get_image_height(png, reader->info);
    const bool has_alpha = (png_get_color_type(png, reader->info) & PNG_COLOR_MASK_ALPHA) ||
                           png_get_valid(png, reader->info, PNG_INFO_tRNS);
    const unsigned channels = has_alpha ? 4 : 3;
    if (!decoding_allocate(reader->decoding, width, height, channels))
        return false;
    png_read_update_info(png, reader->info);
    if (png_get_rowbytes(png, reader->info) != (size_t)width * channels)
        png_error(png, "its rows have an unknown layout");

    const struct picture *picture = &reader->decoding->picture;
    for (int pass = 0; pass < passes; pass++) {
        for (size_t row = 0; row < height; row++)
            png_read_row(png, picture->rgb + row * width * channels, NULL);
    }
    if (has_alpha)
        lay_on_white(picture);
    return true;
}

static bool read_png(struct png_reader *reader)
{
    png_structp png = reader->png;
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_set_read_fn(png, reader, read_more);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);

    /* Texts and colour profiles are skipped without being inflated. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT, (png_const_bytep) "eXIf", 1);
    png_read_info(png, reader->info);
    if (!read_pixels(reader))
        return false;
    png_read_end(png, reader->info);

    png_uint_32 length = 0;
    png_bytep exif = NULL;
    if (png_get_eXIf_1(png, reader->info, &length, &exif))
        reader->decoding->orientation = exif_orientation(exif, length);
    return true;
}

bool decode_png(struct decoding *decoding)
{
    struct png_reader reader = {.decoding = decoding};
    reader.png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &reader, give_up, overlook);
    reader.info = png_create_info_struct(reader.png);
    const bool decoded = reader.info ? read_png(&reader) : decoding_fail(decoding, "PNG", "libpng does not start");
    png_destroy_read_struct(&reader.png, &reader.info, NULL);
    return decoded;
}
