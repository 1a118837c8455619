/* JPEG, through libjpeg-turbo, which leaves by longjmp() when it fails. */
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <jpeglib.h>

#include <jerror.h>

#include "pictures/formats.h"

/* Each scan visits the whole picture, however short it is. Encoders write about ten. */
#define MOST_SCANS 64

#define EXIF_MARKER (JPEG_APP0 + 1)
#define EXIF_PREFIX "Exif\0"

struct jpeg_reader {
    struct decoding *decoding;
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
};

static void escape(struct jpeg_reader *reader, const char *reason)
{
    decoding_fail(reader->decoding, "JPEG", reason);
    longjmp(reader->escape, 1);
}

static void give_up(j_common_ptr jpeg)
{
    char reason[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, reason);
    escape(jpeg->client_data, reason);
}

/* After most warnings the library would fill the rest of the picture with grey. These few lose no pixel. */
static void weigh_message(j_common_ptr jpeg, int level)
{
    const int code = jpeg->err->msg_code;
    const bool is_harmless = code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM ||
                             code == JWRN_NOT_SEQUENTIAL;
    if (level < 0 && !is_harmless)
        give_up(jpeg);
}

static void count_scans(j_common_ptr jpeg)
{
    struct jpeg_reader *reader = jpeg->client_data;
    if (reader->jpeg.input_scan_number > MOST_SCANS)
        escape(reader, "it has more than 64 scans");
}

/* Stands in for the library's own list of saved markers, whose cost grows with the square of their number. */
static boolean read_exif(j_decompress_ptr jpeg)
{
    struct jpeg_reader *reader = jpeg->client_data;
    const uint8_t *segment = jpeg->src->next_input_byte;
    const size_t length = jpeg->src->bytes_in_buffer >= 2 ? (size_t)segment[0] << 8 | segment[1] : 0;
    if (length < 2 || length > jpeg->src->bytes_in_buffer)
        escape(reader, "it is cut short");

    const size_t start = 2 + sizeof EXIF_PREFIX;
    if (!reader->decoding->orientation && length > start && memcmp(segment + 2, EXIF_PREFIX, sizeof EXIF_PREFIX) == 0)
        reader->decoding->orientation = exif_orientation(segment + start, length - start);
    jpeg->src->skip_input_data(jpeg, (long)length);
    return TRUE;
}

/* From four bytes for each pixel to three, in place. JPEG stores each ink inverted, as Photoshop began to. */
static void mix_inks(const struct picture *picture)
{
    uint8_t *pixels = picture->rgb;
    for (size_t i = 0; i < (size_t)picture->width * picture->height; i++) {
        const unsigned lightness = pixels[4 * i + 3];
        for (size_t channel = 0; channel < 3; channel++)
            pixels[3 * i + channel] = (uint8_t)((pixels[4 * i + channel] * lightness + 127) / 255);
    }
}

static bool read_pixels(struct jpeg_reader *reader)
{
    struct jpeg_decompress_struct *jpeg = &reader->jpeg;
    const bool has_inks = jpeg->out_color_space == JCS_CMYK;
    const unsigned channels = has_inks ? 4 : 3;
    if (!has_inks)
        jpeg->out_color_space = JCS_RGB;
    if (!decoding_allocate(reader->decoding, jpeg->image_width, jpeg->image_height, channels))
        return false;

    const struct picture *picture = &reader->decoding->picture;
    jpeg_start_decompress(jpeg);
    while (jpeg->output_scanline < picture->height) {
        JSAMPROW row = picture->rgb + (size_t)jpeg->output_scanline * picture->width * channels;
        jpeg_read_scanlines(jpeg, &row, 1);
    }
    if (has_inks)
        mix_inks(picture);
    return true;
}

static bool read_jpeg(struct jpeg_reader *reader)
{
    if (setjmp(reader->escape))
        return false;
    jpeg_create_decompress(&reader->jpeg);
    reader->jpeg.progress = &reader->progress;
    jpeg_mem_src(&reader->jpeg, reader->decoding->bytes, reader->decoding->length);
    jpeg_set_marker_processor(&reader->jpeg, EXIF_MARKER, read_exif);
    jpeg_read_header(&reader->jpeg, TRUE);
    return read_pixels(reader);
}

bool decode_jpeg(struct decoding *decoding)
{
    struct jpeg_reader reader = {.decoding = decoding, .progress.progress_monitor = count_scans};
    reader.jpeg.client_data = &reader;
    reader.jpeg.err = jpeg_std_error(&reader.errors);
    reader.errors.error_exit = give_up;
    reader.errors.emit_message = weigh_message;
    const bool decoded = read_jpeg(&reader);
    jpeg_destroy_decompress(&reader.jpeg);
    return decoded;
}
