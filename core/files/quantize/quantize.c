#include "files/quantize/quantize.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "files/pattern.h"
#include "files/quantize/encoders.h"
#include "files/quantize/guess.h"
#include "files/quantize/retype.h"
#include "lora/merge.h"
#include "model/source.h"
#include "sdk/arch/keys.h"
#include "sdk/c_strings.h"
#include "sdk/checked.h"
#include "sdk/shape.h"
#include "sdk/types/types.h"
#include "sdk/usual_names.h"

struct chooser {
    tenon_source *source;
    struct quantizing settings;
    struct matrix_facts model;              /* what holds for all matrices */
    bool has_values[TENON_MOST_LAYERS + 1]; /* by layer; the last is for what is in none */
    uint32_t layers;
    bool is_tied;

    uint64_t measured;
    uint64_t rounded_again;
    uint64_t too_narrow;
};

/* Norms, biases, routers and filters are small, and every bit of them counts. */
static bool is_matrix(const tenon_tensor *tensor)
{
    static const char *const delicate[] = {"_norm", "ffn_gate_inp", "conv", "position_embd", "pos_embd", NULL};
    return tenon_shape_rows(&tensor->shape) > 1 && tenon_shape_width(&tensor->shape) > 0 &&
           tenon_ends_with(tensor->name, ".weight") && !tenon_mentions_any(tensor->name, delicate);
}

/* Nor do encoders of images and sound bear rounding. */
static bool is_left_unrounded(const char *name)
{
    return tenon_is_encoder_name(name) || strstr(name, "per_layer_model_proj");
}

static bool is_token_table(const char *name)
{
    return tenon_ends_with(name, TENON_TOKEN_TABLE);
}

static uint32_t layer_of(const char *name)
{
    if (!tenon_is_layer_name(name))
        return TENON_MOST_LAYERS;
    return (uint32_t)tenon_min(strtoull(name + strlen(TENON_LAYER_PREFIX), NULL, 10), TENON_MOST_LAYERS);
}

static enum matrix_role role_of(const struct chooser *chooser, const char *name)
{
    if (strcmp(name, TENON_OUTPUT_MATRIX) == 0 || (chooser->is_tied && is_token_table(name)))
        return MATRIX_OUTPUT;
    if (strstr(name, ".attn_v.weight") || strstr(name, ".attn_qkv.weight") || strstr(name, ".attn_kv_b.weight"))
        return MATRIX_VALUES;
    if (strstr(name, ".attn_k.weight"))
        return MATRIX_KEYS;
    if (strstr(name, ".attn_output.weight"))
        return MATRIX_ATTENTION_OUTPUT;
    return strstr(name, ".ffn_down") ? MATRIX_DOWN : MATRIX_OTHER;
}

/* The greatest, if there is one for each layer. No plugin need have vouched for the key. */
static uint32_t greatest_count(const tenon_source *source, const char *key)
{
    uint64_t greatest = 0;
    tenon_datum datum;
    for (uint64_t i = 0; i < tenon_key_count(source, key) && tenon_get_key(source, key, i, &datum); i++)
        greatest = tenon_max(greatest, datum.integer > 0 ? (uint64_t)datum.integer : 0);
    return (uint32_t)tenon_min(greatest, UINT32_MAX);
}

static void survey(struct chooser *chooser)
{
    const tenon_source *source = chooser->source;
    const uint32_t key_heads = greatest_count(source, ".attention.head_count_kv");
    chooser->is_tied = !source_has_tensor(source, TENON_OUTPUT_MATRIX);
    chooser->model = (struct matrix_facts){
        .experts = greatest_count(source, ".expert_count"),
        .is_grouped = key_heads > 0 && greatest_count(source, ".attention.head_count") / key_heads >= 4,
        .has_importance = chooser->settings.importance->path != NULL};
    const char *name = NULL;
    for (uint64_t index = 0; (name = source->api->tensor_name(source, index)); index++) {
        const uint32_t layer = layer_of(name);
        if (layer == TENON_MOST_LAYERS || !source_has_tensor(source, name))
            continue;
        chooser->layers = (uint32_t)tenon_max(chooser->layers, layer + 1);
        chooser->has_values[layer] |= role_of(chooser, name) == MATRIX_VALUES;
    }
}

static struct matrix_facts facts_of(const struct chooser *chooser, const tenon_tensor *tensor)
{
    struct matrix_facts facts = chooser->model;
    facts.role = role_of(chooser, tensor->name);
    facts.is_of_experts = tensor->shape.rank == 3;
    const uint32_t own_layer = layer_of(tensor->name);
    for (uint32_t layer = 0; layer < chooser->layers; layer++) {
        const bool counts = facts.role != MATRIX_VALUES || chooser->has_values[layer];
        facts.place += counts && layer < own_layer;
        facts.places += counts;
    }
    return facts;
}

static tenon_status find_writable_type(const char *name, const tenon_type **type, tenon_fault *fault)
{
    *type = name ? tenon_type_by_name(name) : NULL;
    if (*type && encoder_for(*type))
        return TENON_OK;
    return tenon_fail(fault, TENON_ERR_INVALID,
                      "use F32, F16, BF16, Q8_0, Q4_0, Q4_1, Q5_0, Q5_1, Q2_K to Q6_K, IQ4_NL, IQ4_XS or MXFP4",
                      "tenon does not write tensors of the type \"%.64s\"", name ? name : "");
}

/* Leaves `*type` NULL if the user has no wish for this matrix. */
static tenon_status find_wish(const struct chooser *chooser, const char *name, const tenon_type **type,
                              tenon_fault *fault)
{
    const tenon_convert_options *options = chooser->settings.options;
    for (uint32_t i = 0; i < options->override_count; i++) {
        bool matches = false;
        TENON_TRY(pattern_matches(options->overrides[i].pattern, name, &matches, fault));
        if (matches)
            return find_writable_type(options->overrides[i].type, type, fault);
    }
    if (options->embedding_type && is_token_table(name))
        return find_writable_type(options->embedding_type, type, fault);
    if (options->output_type && role_of(chooser, name) == MATRIX_OUTPUT)
        return find_writable_type(options->output_type, type, fault);
    return TENON_OK;
}

static const tenon_type *kept_type(const struct chooser *chooser, const tenon_tensor *tensor)
{
    const tenon_type *type = unmerged(tensor)->type;
    if (type->id == TENON_TYPE_MXFP4_PAIRED && (chooser->settings.is_for_others || tensor->type != type))
        return tenon_type_by_id(TENON_TYPE_MXFP4);
    if (type->id == TENON_TYPE_F64)
        return tenon_type_by_id(TENON_TYPE_F32);
    return tensor->type == type || encoder_for(type) ? type : tenon_type_by_id(TENON_TYPE_Q8_0);
}

static const tenon_type *mixed_type(const struct chooser *chooser, const tenon_tensor *tensor)
{
    const struct mix *mix = chooser->settings.mix;
    if (!mix)
        return kept_type(chooser, tensor);
    const struct matrix_facts facts = facts_of(chooser, tensor);
    const bool is_pure = chooser->settings.options->flags & TENON_CONVERT_PURE;
    const tenon_type *type = is_pure ? tenon_type_by_id(mix->type) : mix_type_for(mix, &facts);
    if (type->block_weights == 1)
        return type;

    /* A model that was trained in MXFP4 gains nothing from a larger type, and loses by any other. */
    const bool is_mxfp4 = tensor->type->id == TENON_TYPE_MXFP4 || tensor->type->id == TENON_TYPE_MXFP4_PAIRED;
    return is_left_unrounded(tensor->name) || (is_mxfp4 && !is_pure) ? kept_type(chooser, tensor) : type;
}

static tenon_status retype_matrix(struct chooser *chooser, const tenon_tensor *tensor, tenon_fault *fault)
{
    const tenon_type *wanted = NULL;
    TENON_TRY(find_wish(chooser, tensor->name, &wanted, fault));
    wanted = wanted ? wanted : mixed_type(chooser, tensor);
    const tenon_type *type = type_for_width(wanted, tenon_shape_width(&tensor->shape));
    struct column_weights importance = {0};
    TENON_TRY(importance_of(chooser->settings.importance, tensor, &importance.numbers, fault));

    const tenon_type *stored = unmerged(tensor)->type;
    const bool only_unpairs = tensor->type->id == TENON_TYPE_MXFP4_PAIRED && type->id == TENON_TYPE_MXFP4;
    chooser->measured += importance.numbers != NULL;
    chooser->too_narrow += type != wanted;
    chooser->rounded_again +=
        stored->block_weights > 1 && type->block_weights > 1 && type->id != tensor->type->id && !only_unpairs;
    if (!importance.numbers && type->block_weights > 1) {
        const bool is_output = role_of(chooser, tensor->name) == MATRIX_OUTPUT;
        importance = (struct column_weights){guess_importance(chooser->source, tensor, is_output), .is_shared = true};
    }
    retype_tensor(chooser->source, tensor, type, importance);
    return TENON_OK;
}

/* A slip in an override must not go unnoticed because no tensor reached it. */
static tenon_status check_override(const tenon_source *source, const tenon_type_override *override, tenon_fault *fault)
{
    const tenon_type *type = NULL;
    TENON_TRY(find_writable_type(override->type, &type, fault));
    if (!override->pattern)
        return tenon_fail(fault, TENON_ERR_INVALID, "give it one", "an override has no pattern");
    bool matches = false;
    const char *name = NULL;
    for (uint64_t index = 0; !matches && (name = source->api->tensor_name(source, index)); index++) {
        const tenon_tensor *tensor = source->api->find_tensor((tenon_source *)source, name);
        if (tensor && is_matrix(tensor))
            TENON_TRY(pattern_matches(override->pattern, name, &matches, fault));
    }
    if (!matches)
        return tenon_fail(fault, TENON_ERR_INVALID, "use the names that --dry-run lists, such as attn_v or ffn_down",
                          "no matrix has a name that matches \"%.200s\"", override->pattern);
    return TENON_OK;
}

static tenon_status check_wishes(const tenon_source *source, const tenon_convert_options *options, tenon_fault *fault)
{
    if (options->override_count > 0 && !options->overrides)
        return tenon_fail(fault, TENON_ERR_INVALID, "point to them, or count none", "the overrides are NULL");
    for (uint32_t i = 0; i < options->override_count; i++)
        TENON_TRY(check_override(source, &options->overrides[i], fault));
    const tenon_type *type = NULL;
    if (options->output_type)
        TENON_TRY(find_writable_type(options->output_type, &type, fault));
    return options->embedding_type ? find_writable_type(options->embedding_type, &type, fault) : TENON_OK;
}

static tenon_status conclude_choices(const struct chooser *chooser, tenon_fault *fault)
{
    const tenon_core *core = chooser->source->core;
    TENON_TRY(source_check(chooser->source, fault));
    if (chooser->model.has_importance && chooser->measured == 0)
        return tenon_fail(fault, TENON_ERR_INVALID, "give the importance matrix that was measured on this model",
                          "%s measures none of the model's matrices", chooser->settings.importance->path);
    if (chooser->too_narrow > 0)
        tenon_notice(core, "matrices whose rows are no whole number of blocks get a larger type; there are %" PRIu64,
                     chooser->too_narrow);
    if (chooser->rounded_again > 0)
        tenon_notice(core, "matrices that are quantised already lose more than the originals would; there are %" PRIu64,
                     chooser->rounded_again);
    return TENON_OK;
}

tenon_status quantize_source(tenon_source *source, const struct quantizing *quantizing, tenon_fault *fault)
{
    TENON_TRY(check_wishes(source, quantizing->options, fault));
    struct chooser chooser = {.source = source, .settings = *quantizing};
    survey(&chooser);
    const char *name = NULL;
    for (uint64_t index = 0; (name = source->api->tensor_name(source, index)); index++) {
        const tenon_tensor *tensor = source->api->find_tensor(source, name);
        if (!tensor || tenon_type_is_integer(tensor->type))
            continue;
        if (is_matrix(tensor))
            TENON_TRY(retype_matrix(&chooser, tensor, fault));
        else if (quantizing->is_for_others)
            retype_tensor(source, tensor, tenon_type_by_id(TENON_TYPE_F32), (struct column_weights){0});
    }
    return conclude_choices(&chooser, fault);
}
