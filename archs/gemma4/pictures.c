/* Every picture is scaled, up or down, to fill a budget of tokens. */
#include "sdk/checked.h"
#include "vision.h"

#define USUAL_BUDGET 280

struct settings {
    tenon_projector projector;
    tenon_patching patching;
    uint32_t table_length; /* the position table has this many rows for the columns, then as many for the rows */
};

static const tenon_projector *open_projector(tenon_source *source, tenon_source *model, uint32_t most_tokens)
{
    struct settings *settings = translate_vision(source) ? source->api->allocate(source, sizeof *settings) : NULL;
    if (!settings)
        return NULL;
    const uint32_t budget = most_tokens ? most_tokens : tenon_size_key(source, ".vision.token_budget", USUAL_BUDGET);
    const tenon_tensor *table = tenon_find_tensor(source, "v.position_embd.weight");
    settings->patching =
        tenon_settle_patching(source, tenon_size_key(source, ".vision.projector.scale_factor", 3), budget);
    settings->table_length = table ? (uint32_t)(tenon_shape_rows(&table->shape) / 2) : 0;
    settings->projector = (tenon_projector){.size = sizeof(tenon_projector),
                                            .flags = images_are_spans(model) ? TENON_IMAGE_IS_SPAN : 0,
                                            .most_tokens = budget,
                                            .placeholder = "<|image|>",
                                            .opening = "<|image>",
                                            .closing = "<image|>",
                                            .settings = settings};
    return &settings->projector;
}

static tenon_status measure(const void *opaque, uint32_t width, uint32_t height, tenon_image_layout *layout,
                            tenon_fault *fault)
{
    const struct settings *settings = opaque;
    const tenon_patching *patching = &settings->patching;
    const double side = tenon_token_side(patching);
    const double factor = sqrt(patching->most_tokens * side * side / ((double)width * height));
    uint32_t across = (uint32_t)(factor * width / side);
    uint32_t down = (uint32_t)(factor * height / side);

    /* A strip gets one token along its short side all the same. */
    if (across == 0 || down == 0) {
        across = (uint32_t)tenon_min(tenon_max(width / height, 1), patching->most_tokens);
        down = (uint32_t)tenon_min(tenon_max(height / width, 1), patching->most_tokens);
    }
    const uint32_t longest = (uint32_t)tenon_max(across, down) * patching->block_side;
    if (longest > settings->table_length)
        return tenon_fail(
            fault, TENON_ERR_LIMIT, "crop the picture",
            "a picture of %u x %u pixels would be %u patches long, but the projector has positions for %u", width,
            height, longest, settings->table_length);
    tenon_lay_out(patching, across, down, layout);
    return TENON_OK;
}

static void feed(const void *opaque, const tenon_image_layout *layout, const uint8_t *prepared, const char *name,
                 void *rows)
{
    const struct settings *settings = opaque;
    if (strcmp(name, FEED_TABLE_ROWS) != 0) {
        tenon_feed_patches(&settings->patching, layout, prepared, name, rows);
        return;
    }
    const uint32_t columns = layout->width / settings->patching.side;
    int32_t *ids = rows;
    for (uint32_t patch = 0; patch < layout->patches; patch++) {
        *ids++ = (int32_t)(patch % columns);
        *ids++ = (int32_t)(settings->table_length + patch / columns);
    }
}

const tenon_vision vision = {.size = sizeof vision,
                             .open = open_projector,
                             .build = build_vision,
                             .measure = measure,
                             .prepare = tenon_prepare_by_resizing,
                             .feed = feed};
