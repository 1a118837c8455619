/* A picture keeps its size, to the nearest token, unless its area is out of bounds. */
#include "sdk/checked.h"
#include "vision.h"

#define LEAST_TOKENS 64
#define MOST_ELONGATION 200

/* Checkpoints allow 16,384, but the encoder's memory is set aside for the most, and its time grows with the square. */
#define USUAL_MOST_TOKENS 4096

struct settings {
    tenon_projector projector;
    tenon_patching patching;
    double least_area; /* in pixels */
    double most_area;
    uint32_t table_side; /* the position table is a square */
};

static void read_channels(tenon_source *source, const char *key, double least, float *channels)
{
    for (uint64_t channel = 0; channel < 3 && tenon_has_key(source, key); channel++) {
        tenon_datum datum = {0};
        if (!tenon_get_key(source, key, channel, &datum) || !(datum.real >= least && datum.real <= 1))
            tenon_refuse(source, TENON_ERR_DAMAGED, TENON_REMEDY_PROJECTOR,
                         "the key clip%s needs 3 numbers from %g to 1", key, least);
        else
            channels[channel] = (float)datum.real;
    }
}

static uint32_t read_table_side(tenon_source *source)
{
    const tenon_tensor *table = tenon_find_tensor(source, "v.position_embd.weight");
    const double rows = table ? (double)tenon_shape_rows(&table->shape) : 1;
    if (sqrt(rows) != floor(sqrt(rows)))
        tenon_refuse(source, TENON_ERR_DAMAGED, TENON_REMEDY_PROJECTOR,
                     "v.position_embd has %.0f rows, which is no square", rows);
    return (uint32_t)sqrt(rows);
}

static void read_bounds(tenon_source *source, uint32_t most_tokens, struct settings *settings)
{
    const uint32_t block_side = tenon_size_key(source, ".vision.spatial_merge_size", 2);
    const double side = (double)block_side * tenon_size_key(source, ".vision.patch_size", 16);
    const double token_area = side * side;
    const double own_most = tenon_count_key(source, ".vision.image_max_pixels", 0);
    const double own_least = tenon_count_key(source, ".vision.image_min_pixels", 0);

    settings->most_area = (most_tokens ? most_tokens : USUAL_MOST_TOKENS) * token_area;
    if (!most_tokens && own_most >= token_area)
        settings->most_area = fmin(settings->most_area, own_most);
    settings->least_area = fmin(own_least > 0 ? own_least : LEAST_TOKENS * token_area, settings->most_area);
    settings->patching = tenon_settle_patching(source, block_side, (uint32_t)(settings->most_area / token_area));
}

static const tenon_projector *open_projector(tenon_source *source, tenon_source *model, uint32_t most_tokens)
{
    (void)model;
    struct settings *settings = translate_vision(source) ? source->api->allocate(source, sizeof *settings) : NULL;
    if (!settings)
        return NULL;
    read_bounds(source, most_tokens, settings);
    read_channels(source, ".vision.image_mean", 0, settings->patching.mean);
    read_channels(source, ".vision.image_std", 0.001, settings->patching.deviation);
    settings->table_side = read_table_side(source);
    settings->projector = (tenon_projector){.size = sizeof(tenon_projector),
                                            .most_tokens = settings->patching.most_tokens,
                                            .placeholder = "<|image_pad|>",
                                            .opening = "<|vision_start|>",
                                            .closing = "<|vision_end|>",
                                            .settings = settings};
    return &settings->projector;
}

/* Halves go to the even number, as in Python. */
static double nearest(double number)
{
    return number - remainder(number, 1);
}

static tenon_status measure(const void *opaque, uint32_t width, uint32_t height, tenon_image_layout *layout,
                            tenon_fault *fault)
{
    const struct settings *settings = opaque;
    if (tenon_max(width, height) > MOST_ELONGATION * tenon_min(width, height))
        return tenon_fail(fault, TENON_ERR_LIMIT, "crop the picture",
                          "a picture of %u x %u pixels is more than %d times as long as it is wide", width, height,
                          MOST_ELONGATION);
    const double side = tenon_token_side(&settings->patching);
    const double area = (double)width * height;
    double across = nearest(width / side);
    double down = nearest(height / side);
    if (across * down * side * side > settings->most_area) {
        const double shrinking = sqrt(area / settings->most_area);
        across = fmax(floor(width / shrinking / side), 1);
        down = fmax(floor(height / shrinking / side), 1);
    } else if (across * down * side * side < settings->least_area) {
        const double growth = sqrt(settings->least_area / area);
        across = ceil(width * growth / side);
        down = ceil(height * growth / side);
    }

    /* Between close bounds, rounding up can pass the upper one. */
    while (across * down > settings->patching.most_tokens)
        *(across > down ? &across : &down) -= 1;
    tenon_lay_out(&settings->patching, (uint32_t)across, (uint32_t)down, layout);
    layout->positions = (uint32_t)fmax(across, down);
    return TENON_OK;
}

/* Where a patch falls on one axis of the table, whose ends meet the picture's. */
struct straddle {
    uint32_t entries[2];
    float shares[2];
};

static struct straddle straddle(uint32_t patch, uint32_t patch_count, uint32_t table_side)
{
    const double place = patch_count > 1 ? (double)patch * (table_side - 1) / (patch_count - 1) : 0;
    const uint32_t before = (uint32_t)place;
    const float beyond = (float)(place - before);
    return (struct straddle){{before, (uint32_t)tenon_min(before + 1, table_side - 1)}, {1 - beyond, beyond}};
}

/* Fills in whichever is not NULL. */
static void find_corners(const struct settings *settings, const tenon_image_layout *layout, int32_t *ids, float *shares)
{
    const uint32_t columns = layout->width / settings->patching.side;
    const uint32_t rows = layout->height / settings->patching.side;
    for (uint32_t patch = 0; patch < layout->patches; patch++) {
        const struct straddle row = straddle(patch / columns, rows, settings->table_side);
        const struct straddle column = straddle(patch % columns, columns, settings->table_side);
        for (int corner = 0; corner < CORNERS; corner++) {
            if (ids)
                *ids++ = (int32_t)(row.entries[corner / 2] * settings->table_side + column.entries[corner % 2]);
            if (shares)
                *shares++ = row.shares[corner / 2] * column.shares[corner % 2];
        }
    }
}

static void feed(const void *opaque, const tenon_image_layout *layout, const uint8_t *prepared, const char *name,
                 void *rows)
{
    const struct settings *settings = opaque;
    if (strcmp(name, FEED_CORNERS) == 0)
        find_corners(settings, layout, rows, NULL);
    else if (strcmp(name, FEED_CORNER_SHARES) == 0)
        find_corners(settings, layout, NULL, rows);
    else
        tenon_feed_patches(&settings->patching, layout, prepared, name, rows);
}

/* The axes are time, row and column. */
static uint32_t position(const void *opaque, const tenon_image_layout *layout, uint32_t token, uint32_t axis)
{
    const struct settings *settings = opaque;
    const uint32_t across = layout->width / tenon_token_side(&settings->patching);
    if (axis == 0)
        return 0;
    return axis == 1 ? token / across : token % across;
}

const tenon_vision vision = {.size = sizeof vision,
                             .open = open_projector,
                             .build = build_vision,
                             .measure = measure,
                             .prepare = tenon_prepare_by_resizing,
                             .feed = feed,
                             .position = position};
