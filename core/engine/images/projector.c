#include "engine/images/projector.h"

#include <inttypes.h>

#include <tenon/image.h>

#include "engine/model.h"
#include "model/damage/damage.h"
#include "model/source.h"
#include "sdk/arch/keys.h"
#include "sdk/shape.h"
#include "sdk/sized.h"

#define PAIRING_REMEDY "use the mmproj file that was published with this model"

static tenon_status read_table(const struct arch_choice *arch, const void *table, tenon_vision *vision,
                               tenon_fault *fault)
{
    TENON_TRY(tenon_read_sized(vision, sizeof *vision, table, TENON_VISION_TABLE, fault));
    TENON_TRY(tenon_check_reserved(vision->reserved, TENON_VISION_TABLE, fault));
    if (vision->open && vision->build && vision->measure && vision->prepare && vision->feed)
        return TENON_OK;
    return tenon_fail(fault, TENON_ERR_PLUGIN, TENON_REMEDY_ARCH_PLUGIN,
                      "the table %s of the plugin %s lacks a function", TENON_VISION_TABLE, arch->plugin);
}

/* Leaves the traits zero if there is no encoder in `source`. */
static tenon_status read_traits(tenon_model *model, tenon_source *source, uint32_t most_tokens, tenon_fault *fault)
{
    tenon_projector *traits = &model->projector.traits;
    const tenon_projector *opened = model->projector.vision.open(source, model->source, most_tokens);
    TENON_TRY(source_check(source, fault));
    if (!opened)
        return TENON_OK;
    TENON_TRY(tenon_read_sized(traits, sizeof *traits, opened, "tenon_projector", fault));
    TENON_TRY(tenon_check_reserved(traits->reserved, "tenon_projector", fault));
    if (traits->most_tokens > 0 && traits->placeholder && traits->opening && traits->closing)
        return TENON_OK;
    return tenon_fail(fault, TENON_ERR_PLUGIN, TENON_REMEDY_ARCH_PLUGIN,
                      "the plugin %s describes its encoder only in part", model->vocab.arch.plugin);
}

static tenon_status open_source(tenon_model *model, const char *path, const tenon_model_options *options,
                                tenon_fault *fault)
{
    struct projector *projector = &model->projector;
    struct pass_builder *builder = &model->builders[PASS_PROJECTOR];

    TENON_TRY(projector->is_own ? source_open_again(model->source, &builder->source, fault)
                                : source_open(model->source->core, path, &builder->source, fault));
    builder->source->core = model->source->core;
    if (options->allow_zeros)
        damage_allow_zeros(builder->source);
    builder->build = projector->vision.build;
    const tenon_status status = read_traits(model, builder->source, options->image_tokens, fault);
    if (status != TENON_OK)
        tenon_fault_locate(fault, "the projector in %s", path);
    if (status != TENON_OK || projector->traits.most_tokens > 0)
        return status;

    source_close(builder->source);
    *builder = (struct pass_builder){0};
    if (!projector->is_own)
        return tenon_fail(fault, TENON_ERR_INVALID, PAIRING_REMEDY, "%s holds no image encoder for %s", path,
                          source_path(model->source));
    *projector = (struct projector){0};
    return TENON_OK;
}

tenon_status projector_open(tenon_model *model, const tenon_model_options *options, tenon_fault *fault)
{
    const struct arch_choice *arch = &model->vocab.arch;
    const void *table = arch->table(TENON_VISION_TABLE);
    if (options->projector && !table)
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "leave the projector out, or upgrade the plugin",
                          "%s cannot take images: its architecture plugin, %s, has no image encoder",
                          source_path(model->source), arch->plugin);
    if (options->projector || (options->own_projector && table)) {
        model->projector.is_own = !options->projector;
        TENON_TRY(read_table(arch, table, &model->projector.vision, fault));
        TENON_TRY(
            open_source(model, options->projector ? options->projector : source_path(model->source), options, fault));
    }

    /* The key is the core's to set, whatever the file says. */
    if (tenon_model_image_tokens(model) > 0)
        tenon_set_flag(model->source, TENON_KEY_TAKES_IMAGES, true);
    else if (tenon_has_key(model->source, TENON_KEY_TAKES_IMAGES))
        tenon_set_key(model->source, TENON_KEY_TAKES_IMAGES, NULL, 0);
    return source_check(model->source, fault);
}

static bool is_fed_numbers(const struct graph_feed *feed)
{
    return feed && feed->type->id == TENON_TYPE_F32 && feed->rows == TENON_ROWS_TOKENS;
}

tenon_status projector_check(const tenon_model *model, tenon_fault *fault)
{
    const struct graph *graph = &model->network.graph;
    const struct graph_pass *pass = &graph->passes[PASS_PROJECTOR];
    if (!pass->source)
        return TENON_OK;
    const uint32_t output = graph_find_pass_output(graph, PASS_PROJECTOR, TENON_IMAGE_ROWS);
    const struct graph_feed *rows = graph_find_feed(graph, PASS_MODEL, TENON_IMAGE_ROWS);
    const struct graph_feed *is_text = graph_find_feed(graph, PASS_MODEL, TENON_IS_TEXT);
    if (output == graph->output_count || !is_fed_numbers(rows) || !is_fed_numbers(is_text) ||
        tenon_shape_elements(&is_text->shape) != 1 || (pass->has_states && pass->keeper != PASS_PROJECTOR) ||
        pass->most_rows[TENON_ROWS_OUTPUTS] < model->projector.traits.most_tokens)
        return tenon_fail(fault, TENON_ERR_PLUGIN, TENON_REMEDY_ARCH_PLUGIN,
                          "the plugin %s does not join its encoder to its model as <tenon/plugin/vision.h> says",
                          model->vocab.arch.plugin);

    const uint64_t width = tenon_shape_elements(&rows->shape);
    if (graph_output_width(graph, output) == width)
        return TENON_OK;
    return tenon_fail(fault, TENON_ERR_INVALID, PAIRING_REMEDY,
                      "the projector in %s is for a model of width %u, but %s has a width of %" PRIu64,
                      source_path(pass->source), graph_output_width(graph, output), source_path(model->source), width);
}

tenon_status projector_require(const tenon_model *model, tenon_fault *fault)
{
    if (tenon_model_image_tokens(model) > 0)
        return TENON_OK;
    const struct arch_choice *arch = &model->vocab.arch;
    if (!arch->table(TENON_VISION_TABLE))
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "use a model that takes images, or upgrade the plugin",
                          "%s takes no images: its architecture plugin, %s, has no image encoder",
                          source_path(model->source), arch->plugin);
    return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "give the mmproj file that was published with it (--mmproj)",
                      "%s takes no images without a projector", source_path(model->source));
}

uint32_t projector_least_step(const struct projector *projector)
{
    return projector->traits.flags & TENON_IMAGE_IS_SPAN ? projector->traits.most_tokens : 0;
}

uint32_t tenon_model_image_tokens(const tenon_model *model)
{
    return model ? model->projector.traits.most_tokens : 0;
}

const char *tenon_model_image_placeholder(const tenon_model *model)
{
    return tenon_model_image_tokens(model) > 0 ? model->projector.traits.placeholder : "";
}
