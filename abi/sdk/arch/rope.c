#include "sdk/arch/rope.h"

#include "sdk/arch/keys.h"
#include "sdk/arch/layers.h"
#include "sdk/arch/names.h"
#include "sdk/checked.h"
#include "sdk/shape.h"
#include "sdk/tensor.h"

#define ROPE_REMEDY "check the model's rope settings"

static void read_yarn(tenon_source *source, tenon_rope_settings *settings)
{
    const uint32_t length = tenon_count_key(source, ".rope.scaling.original_context_length", 0);
    const float usual_magnitude = settings->factor > 1 ? 1 + 0.1F * logf(settings->factor) : 1;
    settings->yarn = true;
    settings->yarn_rounds = tenon_flag_key(source, ".rope.scaling.yarn_truncate", true);
    settings->original_length = length > 0 ? length : tenon_size_key(source, ".context_length", TENON_REQUIRED);
    settings->turns_fast = tenon_real_key(source, ".rope.scaling.yarn_beta_fast", 32);
    settings->turns_slow = tenon_real_key(source, ".rope.scaling.yarn_beta_slow", 1);
    settings->magnitude *= tenon_real_key(source, ".rope.scaling.yarn_magnitude", usual_magnitude);
}

tenon_rope_settings tenon_read_rope(tenon_source *source, uint32_t head_size)
{
    const float factor =
        tenon_real_key(source, ".rope.scaling.factor", tenon_real_key(source, ".rope.scale_linear", 1));
    tenon_rope_settings settings = {
        .rotated = tenon_size_key(source, ".rope.dimension_count", head_size),
        .base = tenon_real_key(source, ".rope.freq_base", 10000),
        .factor = factor == 0 || tenon_key_is(source, ".rope.scaling.type", "none") ? 1 : factor,
        .magnitude = tenon_real_key(source, ".rope.scaling.attn_factor", 1),
        .divisors = tenon_find_tensor(source, "rope_freqs.weight") ? "rope_freqs.weight" : NULL,
    };
    tenon_datum type;
    if (tenon_key_is(source, ".rope.scaling.type", "yarn"))
        read_yarn(source, &settings);
    else if (tenon_get_key(source, ".rope.scaling.type", 0, &type) && type.kind == TENON_DATUM_TEXT &&
             !tenon_key_is(source, ".rope.scaling.type", "linear") &&
             !tenon_key_is(source, ".rope.scaling.type", "none"))
        tenon_refuse(source, TENON_ERR_UNSUPPORTED, "use a model with linear, llama3 or YaRN scaling",
                     "the rope scaling \"%.*s\" is not supported", (int)tenon_min(type.text_len, 64), type.text);
    return settings;
}

void tenon_require_whole_rotation(tenon_source *source)
{
    if (!tenon_has_key(source, ".rope.dimension_count") || !tenon_has_key(source, ".attention.head_count"))
        return;
    const tenon_heads heads = tenon_read_heads(source, 0);
    const uint32_t rotated = tenon_size_key(source, ".rope.dimension_count", TENON_REQUIRED);
    if (rotated != heads.key_size)
        tenon_refuse(source, TENON_ERR_DAMAGED, TENON_REMEDY_MODEL,
                     "rope.dimension_count is %u, but this architecture rotates whole heads, and by "
                     "attention.key_length, or else embedding_length and attention.head_count (%u), their size is %u",
                     rotated, heads.count, heads.key_size);
}

/* The pair, as a real number, that turns `turns` times within the original context. */
static double pair_with_turns(const tenon_rope_settings *settings, double turns)
{
    return settings->rotated * log(settings->original_length / (2 * M_PI * turns)) / (2 * log((double)settings->base));
}

/* From 0 for a pair that keeps its frequency, to 1 for one that is fully compressed. */
static double compression(const tenon_rope_settings *settings, uint32_t pair)
{
    if (!settings->yarn)
        return 1;
    double low = pair_with_turns(settings, settings->turns_fast);
    double high = pair_with_turns(settings, settings->turns_slow);
    low = fmax(settings->yarn_rounds ? floor(low) : low, 0);
    high = fmin(settings->yarn_rounds ? ceil(high) : high, settings->rotated - 1.0);
    const double span = high == low ? 0.001 : high - low;
    return fmin(fmax((pair - low) / span, 0), 1);
}

/* Declared as a weight, so that its shape is checked and it is not left over. No node reads it. */
static bool read_divisors(tenon_graph *g, const char *name, uint32_t pairs, float *divisors)
{
    if (g->api->weight(g, name, TENON_SHAPE(pairs), TENON_WEIGHT_F32) == TENON_NONE)
        return false;
    const tenon_tensor *tensor = tenon_find_tensor(g->source, name);
    tenon_fault fault;
    if (tenon_read_floats(tensor, 0, tenon_shape_rows(&tensor->shape), divisors, &fault) != TENON_OK)
        g->source->api->fail(g->source, &fault);
    for (uint32_t pair = 0; pair < pairs && !tenon_failed(g->source); pair++) {
        if (!isfinite(divisors[pair]) || divisors[pair] == 0)
            tenon_refuse(g->source, TENON_ERR_DAMAGED, TENON_REMEDY_MODEL, "the tensor %s has a divisor that is %s",
                         name,
                         divisors[pair] == 0 ? "zero, as in an unfinished download" : "not finite: NaN or infinite");
    }
    return !tenon_failed(g->source);
}

tenon_rotation tenon_make_rotation(tenon_graph *g, const tenon_rope_settings *settings)
{
    tenon_rotation rotation = {.adjacent = settings->adjacent, .magnitude = settings->magnitude};
    const uint32_t pairs = settings->rotated / 2;
    if (settings->rotated % 2 != 0 || settings->rotated > TENON_MOST_ROTATED) {
        tenon_refuse(g->source, TENON_ERR_DAMAGED, ROPE_REMEDY,
                     "rope would turn %u elements of a head, but needs an even number up to %d", settings->rotated,
                     TENON_MOST_ROTATED);
        return rotation;
    }
    float frequencies[TENON_MOST_ROTATED / 2];
    if (settings->divisors && !read_divisors(g, settings->divisors, pairs, frequencies))
        return rotation;

    for (uint32_t pair = 0; pair < pairs; pair++) {
        const double divisor = settings->divisors ? frequencies[pair] : 1;
        const double share = compression(settings, pair);
        const double plain = pow(settings->base, -2.0 * pair / settings->rotated);
        const double frequency = plain * (1 - share + share / settings->factor) / divisor;
        if (!(fabs(frequency) < 1e30)) {
            tenon_refuse(g->source, TENON_ERR_DAMAGED, ROPE_REMEDY,
                         "the rope base, factor or rope_freqs give pair %u a frequency that is not finite", pair);
            return rotation;
        }
        frequencies[pair] = (float)frequency;
    }
    rotation.frequencies = tenon_constant(g, frequencies, TENON_SHAPE(pairs));
    return rotation;
}
