/* The rope settings of a config.json, as GGUF keys. */

#include "sdk/arch/keys.h"
#include "sdk/arch/layers.h"
#include "sdk/arch/names.h"
#include "sdk/arch/recipes.h"
#include "sdk/arch/rope.h"
#include "sdk/checked.h"

static const tenon_rename rope_keys[] = {
    {"rope_theta", ".rope.freq_base"},
    {"type", ".rope.scaling.type"},
    {"rope_type", ".rope.scaling.type"},
    {"factor", ".rope.scaling.factor"},
    {"original_max_position_embeddings", ".rope.scaling.original_context_length"},
    {"beta_fast", ".rope.scaling.yarn_beta_fast"},
    {"beta_slow", ".rope.scaling.yarn_beta_slow"},
    {"truncate", ".rope.scaling.yarn_truncate"},
    {"attention_factor", ".rope.scaling.yarn_magnitude"},
    {"mrope_section", ".rope.dimension_sections"},
};

/* transformers 5 writes "rope_parameters"; earlier ones wrote "rope_scaling", and a few settings beside it. */
static tenon_name rope_key(const tenon_source *source, const char *setting)
{
    static const char *const places[] = {"config.rope_scaling.", "config.rope_parameters.", "config."};
    tenon_name key;
    for (size_t i = 0; i < TENON_COUNT(places); i++) {
        key = tenon_print_name("%s%s", places[i], setting);
        if (tenon_has_key(source, key.text))
            break;
    }
    return key;
}

static float rope_setting(tenon_source *source, const char *setting, float fallback)
{
    return tenon_real_key(source, rope_key(source, setting).text, fallback);
}

/* Slow pairs are compressed by the factor, fast ones not at all, and those between are blended. */
static void define_llama3_divisors(tenon_source *source, uint32_t rotated)
{
    const double base = rope_setting(source, "rope_theta", 10000);
    const double factor = rope_setting(source, "factor", TENON_REQUIRED_REAL);
    const double low = rope_setting(source, "low_freq_factor", TENON_REQUIRED_REAL);
    const double high = rope_setting(source, "high_freq_factor", TENON_REQUIRED_REAL);
    const double length = rope_setting(source, "original_max_position_embeddings", TENON_REQUIRED_REAL);
    const uint64_t pairs = tenon_min(rotated, TENON_MOST_ROTATED) / 2;
    float *divisors = tenon_define_vector(source, "rope_freqs.weight", pairs);
    for (uint32_t pair = 0; divisors && pair < pairs; pair++) {
        const double turns = length / (2 * M_PI * pow(base, 2.0 * pair / rotated));
        const double kept = fmin(fmax((turns - low) / (high - low), 0), 1);
        divisors[pair] = (float)(1 / (kept + (1 - kept) / factor));
    }
}

/* DeepSeek's way of giving YaRN's magnitude, as a ratio of two. */
static void translate_magnitude_ratio(tenon_source *source)
{
    const double above = rope_setting(source, "mscale", 0);
    const double below = rope_setting(source, "mscale_all_dim", 0);
    const double growth = 0.1 * log(fmax(rope_setting(source, "factor", 1), 1));
    if (above > 0 && below > 0 && !tenon_has_key(source, ".rope.scaling.yarn_magnitude"))
        tenon_set_real(source, ".rope.scaling.yarn_magnitude", (1 + above * growth) / (1 + below * growth));
}

void tenon_translate_rope(tenon_source *source)
{
    for (size_t i = 0; i < TENON_COUNT(rope_keys); i++)
        tenon_copy_key(source, rope_key(source, rope_keys[i].from).text, rope_keys[i].to);

    const double share = fmin(rope_setting(source, "partial_rotary_factor", 1), 1);
    const uint32_t rotated = (uint32_t)(tenon_read_heads(source, 0).key_size * share + 0.001);
    tenon_set_count(source, ".rope.dimension_count", rotated);

    const char *type = ".rope.scaling.type";
    const bool is_llama3 = tenon_key_is(source, type, "llama3");
    if (is_llama3)
        define_llama3_divisors(source, rotated);
    if (tenon_key_is(source, type, "yarn"))
        translate_magnitude_ratio(source);

    /* Dynamic scaling changes nothing within the trained length. */
    if (is_llama3 || !tenon_has_key(source, type) || tenon_key_is(source, type, "default") ||
        tenon_key_is(source, type, "dynamic"))
        tenon_set_text(source, type, "none");
}
