/* The decoders against Pillow (make_pictures.py), and on files that are damaged. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include <criterion/criterion.h>

#include "pictures/picture.h"
#include "support/paths.h"
#include "support/random.h"

#define SAMPLE_COUNT 22

static const char *sample(const char *name)
{
    return source_file(format_text("tests/tools/pictures/samples/%s", name));
}

static void for_each_sample(void (*check)(const char *path))
{
    glob_t found;
    cr_assert_eq(glob(sample("*.{png,jpg}"), GLOB_BRACE, NULL, &found), 0);
    cr_assert_eq(found.gl_pathc, SAMPLE_COUNT);
    for (size_t i = 0; i < found.gl_pathc; i++)
        check(found.gl_pathv[i]);
    globfree(&found);
}

static void assert_refused(const void *bytes, size_t length, const char *words)
{
    struct picture picture;
    struct failure failure = {0};
    cr_assert_not(picture_decode(bytes, length, "it", &picture, &failure), "with %zu bytes", length);
    cr_assert_null(picture.rgb);
    cr_assert_not_null(strstr(failure.cause, words), "%s", failure.cause);
    failure_clear(&failure);
}

/* Releases of libjpeg may round differently. */
static void check_pixels(const char *path)
{
    struct picture picture;
    struct failure failure = {0};
    cr_assert(picture_read(path, &picture, &failure), "%s", failure.cause);
    const char *header = format_text("P6\n%u %u\n255\n", picture.width, picture.height);
    const char *expected = read_whole_file(format_text("%s.ppm", path), NULL);
    cr_assert_eq(strncmp(expected, header, strlen(header)), 0, "%s is %s", path, header);
    const int slack = strstr(path, ".jpg") ? 1 : 0;
    for (size_t i = 0; i < (size_t)picture.width * picture.height * 3; i++)
        cr_assert_leq(abs(picture.rgb[i] - (uint8_t)expected[strlen(header) + i]), slack, "%s, byte %zu", path, i);
    picture_free(&picture);
}

Test(pictures, every_kind_has_the_pixels_that_pillow_reads)
{
    for_each_sample(check_pixels);
}

/* JPEG's last two bytes only say that it ends. */
static void check_truncations(const char *path)
{
    size_t length = 0;
    const char *bytes = read_whole_file(path, &length);
    for (size_t kept = 0; kept < length - 2; kept++) {
        char *start = memcpy(malloc(kept + 1), bytes, kept);
        assert_refused(start, kept, kept < 4 ? "it " : "cannot be decoded");
        free(start);
    }
}

Test(pictures, a_file_that_is_cut_short_is_refused)
{
    for_each_sample(check_truncations);
}

static void check_changes(const char *path)
{
    uint64_t seed = strlen(strrchr(path, '/'));
    size_t length = 0;
    char *bytes = read_whole_file(path, &length);
    for (int trial = 0; trial < 100; trial++) {
        char *changed = bytes + random_below(&seed, (uint32_t)length);
        const char original = *changed;
        *changed = (char)random_bits(&seed);
        struct picture picture;
        struct failure failure = {0};
        const bool decoded = picture_decode(bytes, length, "it", &picture, &failure);
        cr_assert(decoded ? picture.rgb && picture.width > 0 && picture.height > 0 : !picture.rgb && failure.remedy);
        picture_free(&picture);
        failure_clear(&failure);
        *changed = original;
    }
}

Test(pictures, a_changed_byte_gives_a_picture_or_a_reason)
{
    for_each_sample(check_changes);
}

Test(pictures, the_limits_are_checked_before_any_pixel)
{
    size_t length = 0;
    char *bytes = read_whole_file(sample("colour.jpg"), &length);
    char *size = (char *)memmem(bytes, length, "\xFF\xC0", 2) + 5;
    memcpy(size, (uint8_t[]){0x20, 0x01, 0x20, 0x00}, 4);
    assert_refused(bytes, length, "8192 x 8193 pixels");
    memcpy(size, (uint8_t[]){0x00, 0x01, 0x80, 0x01}, 4);
    assert_refused(bytes, length, "32769 x 1 pixels");
}

Test(pictures, other_files_are_named_as_such)
{
    assert_refused("GIF89a", 6, "neither a PNG nor a JPEG");
    struct picture picture;
    struct failure failure = {0};
    cr_assert_not(picture_read("/dev/zero", &picture, &failure));
    cr_assert_not_null(strstr(failure.cause, "128 MiB"), "%s", failure.cause);
    cr_assert_not(picture_read(sample(""), &picture, &failure));
    cr_assert_not_null(strstr(failure.cause, "cannot read"), "%s", failure.cause);
    failure_clear(&failure);
}
