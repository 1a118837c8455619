#include "sdk/arch/vision/resize.h"

#include <math.h>
#include <stdbool.h>

#include "sdk/checked.h"
#include "sdk/fault.h"
#include "sdk/os/memory.h"

#define CHANNELS 3
#define CUBIC_REACH 2
#define MOST_FRACTION_BITS 22

/* The stretch of an axis that one pixel of the result is made from. */
struct window {
    uint32_t first;
    uint32_t count;
};

/* Along one axis. */
struct filter {
    uint32_t from_length;
    double scale;
    double widening;
    uint32_t most_taps;
    int fraction_bits;
    struct window *windows;
    int16_t *weights; /* [length, most_taps] */
};

/* Keys's kernel, with a = -1/2. */
static double cubic(double distance)
{
    const double x = fabs(distance);
    if (x < 1)
        return (1.5 * x - 2.5) * x * x + 1;
    return x < 2 ? (((x - 5) * x + 8) * x - 4) * -0.5 : 0;
}

/* Also gives its weights, which add up to 1. */
static struct window find_window(const struct filter *filter, uint32_t pixel, double *weights)
{
    const double centre = filter->scale * (pixel + 0.5);
    const double reach = CUBIC_REACH * filter->widening;
    const double first = fmax(floor(centre - reach + 0.5), 0);
    const double end = fmin(floor(centre + reach + 0.5), filter->from_length);
    const struct window window = {(uint32_t)first, (uint32_t)fmin(end - first, filter->most_taps)};

    double total = 0;
    for (uint32_t tap = 0; tap < window.count; tap++) {
        weights[tap] = cubic((first + tap - centre + 0.5) * (1 / filter->widening));
        total += weights[tap];
    }
    for (uint32_t tap = 0; tap < window.count; tap++)
        weights[tap] /= total;
    return window;
}

/* All get as many bits of fraction as leave the largest room in 16. */
static void round_weights(struct filter *filter, const double *exact, size_t count)
{
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, exact[i]);
    while (filter->fraction_bits < MOST_FRACTION_BITS && round(ldexp(largest, filter->fraction_bits + 1)) <= INT16_MAX)
        filter->fraction_bits++;
    for (size_t i = 0; i < count; i++)
        filter->weights[i] = (int16_t)round(ldexp(exact[i], filter->fraction_bits));
}

/* Needs filter_free() either way. */
static bool filter_create(struct filter *filter, uint32_t from_length, uint32_t length)
{
    *filter = (struct filter){.from_length = from_length, .scale = (double)from_length / length};
    filter->widening = fmax(filter->scale, 1);
    filter->most_taps = 2 * (uint32_t)ceil(CUBIC_REACH * filter->widening) + 1;
    const size_t count = (size_t)length * filter->most_taps;
    filter->windows = tenon_allocate(length, sizeof *filter->windows);
    filter->weights = tenon_allocate(count, sizeof *filter->weights);
    double *exact = tenon_allocate(count, sizeof *exact);
    const bool has_room = filter->windows && filter->weights && exact;
    if (has_room) {
        for (uint32_t pixel = 0; pixel < length; pixel++)
            filter->windows[pixel] = find_window(filter, pixel, exact + (size_t)pixel * filter->most_taps);
        round_weights(filter, exact, count);
    }
    tenon_free(exact);
    return has_room;
}

static void filter_free(struct filter *filter)
{
    tenon_free(filter->windows);
    tenon_free(filter->weights);
}

static uint8_t to_byte(int32_t sum, int fraction_bits)
{
    const int32_t level = (sum + (1 << fraction_bits) / 2) >> fraction_bits;
    return (uint8_t)(level < 0 ? 0 : tenon_min((uint64_t)level, UINT8_MAX));
}

static void resize_row(const struct filter *filter, const uint8_t *from, uint32_t width, uint8_t *to)
{
    for (size_t x = 0; x < width; x++) {
        const struct window window = filter->windows[x];
        const int16_t *weights = filter->weights + x * filter->most_taps;
        const uint8_t *pixel = from + (size_t)window.first * CHANNELS;
        int32_t sums[CHANNELS] = {0};
        for (uint32_t tap = 0; tap < window.count; tap++, pixel += CHANNELS) {
            for (int channel = 0; channel < CHANNELS; channel++)
                sums[channel] += weights[tap] * pixel[channel];
        }
        for (int channel = 0; channel < CHANNELS; channel++)
            *to++ = to_byte(sums[channel], filter->fraction_bits);
    }
}

/* Row `y` of the result. `sums` is room for one row. */
static void mix_rows(const struct filter *filter, const uint8_t *from, size_t row_bytes, size_t y, int32_t *sums,
                     uint8_t *to)
{
    const struct window window = filter->windows[y];
    for (size_t i = 0; i < row_bytes; i++)
        sums[i] = 0;
    for (size_t tap = 0; tap < window.count; tap++) {
        const int32_t weight = filter->weights[y * filter->most_taps + tap];
        const uint8_t *row = from + (window.first + tap) * row_bytes;
        for (size_t i = 0; i < row_bytes; i++)
            sums[i] += weight * row[i];
    }
    for (size_t i = 0; i < row_bytes; i++)
        to[i] = to_byte(sums[i], filter->fraction_bits);
}

/* Across first, to whole bytes, and then down. */
tenon_status tenon_resize(const tenon_pixels *from, uint32_t width, uint32_t height, uint8_t *to, tenon_fault *fault)
{
    const size_t row_bytes = (size_t)width * CHANNELS;
    struct filter across = {0};
    struct filter down = {0};
    uint8_t *halfway = tenon_allocate(from->height, row_bytes);
    int32_t *sums = tenon_allocate(row_bytes, sizeof *sums);
    const bool has_room =
        halfway && sums && filter_create(&across, from->width, width) && filter_create(&down, from->height, height);
    for (size_t y = 0; has_room && y < from->height; y++)
        resize_row(&across, from->rgb + y * from->row_bytes, width, halfway + y * row_bytes);
    for (size_t y = 0; has_room && y < height; y++)
        mix_rows(&down, halfway, row_bytes, y, sums, to + y * row_bytes);
    filter_free(&across);
    filter_free(&down);
    tenon_free(sums);
    tenon_free(halfway);
    return has_room ? TENON_OK : tenon_fail_memory(fault, "resizing a picture");
}
