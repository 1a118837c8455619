#include "files/quantize/mixes.h"

#include <strings.h>

#include "sdk/bytes.h"
#include "sdk/types/types.h"

#define T(name) TENON_TYPE_##name

static bool always(const struct matrix_facts *facts)
{
    (void)facts;
    return true;
}

static bool early(const struct matrix_facts *facts)
{
    return facts->place < facts->places / 8;
}

/* About half of the layers: those at both ends, and every third between. */
static bool favoured(const struct matrix_facts *facts)
{
    return early(facts) || facts->place >= 7 * facts->places / 8 || (facts->place - facts->places / 8) % 3 == 2;
}

static bool earliest(const struct matrix_facts *facts)
{
    return facts->place < facts->places / 16;
}

static bool first_two(const struct matrix_facts *facts)
{
    return facts->place < 2;
}

static bool first_four(const struct matrix_facts *facts)
{
    return facts->place < 4;
}

static bool grouped(const struct matrix_facts *facts)
{
    return facts->is_grouped;
}

static bool early_with_importance(const struct matrix_facts *facts)
{
    return early(facts) && facts->has_importance;
}

static bool early_without_importance(const struct matrix_facts *facts)
{
    return early(facts) && !facts->has_importance;
}

static bool of_experts(const struct matrix_facts *facts)
{
    return facts->is_of_experts;
}

// clang-format off
static const struct mix mixes[] = {
    {"F32", 0, T(F32), {{0}}},
    {"F16", 1, T(F16), {{0}}},
    {"BF16", 32, T(BF16), {{0}}},
    {"Q8_0", 7, T(Q8_0), {{0}}},
    {"Q4_0", 2, T(Q4_0), {{MATRIX_DOWN, early_with_importance, T(Q4_1)}}},
    {"Q4_1", 3, T(Q4_1), {{0}}},
    {"Q5_0", 8, T(Q5_0), {{MATRIX_DOWN, early_with_importance, T(Q5_1)}}},
    {"Q5_1", 9, T(Q5_1), {{0}}},
    {"Q2_K", 10, T(Q2_K), {{MATRIX_VALUES, grouped, T(Q4_K)}, {MATRIX_VALUES, always, T(Q3_K)},
                           {MATRIX_ATTENTION_OUTPUT, always, T(Q3_K)}, {MATRIX_DOWN, always, T(Q3_K)}}},
    {"Q2_K_S", 21, T(Q2_K), {{MATRIX_VALUES, grouped, T(Q4_K)}, {MATRIX_DOWN, early, T(Q4_K)}}},
    {"Q3_K_S", 11, T(Q3_K), {{0}}},
    {"Q3_K_M", 12, T(Q3_K), {{MATRIX_VALUES, first_two, T(Q5_K)}, {MATRIX_VALUES, always, T(Q4_K)},
                             {MATRIX_ATTENTION_OUTPUT, always, T(Q4_K)},
                             {MATRIX_DOWN, earliest, T(Q5_K)}, {MATRIX_DOWN, always, T(Q4_K)}}},
    {"Q3_K_L", 13, T(Q3_K), {{MATRIX_VALUES, always, T(Q5_K)}, {MATRIX_ATTENTION_OUTPUT, always, T(Q5_K)},
                             {MATRIX_DOWN, always, T(Q5_K)}}},
    {"Q4_K_S", 14, T(Q4_K), {{MATRIX_VALUES, first_four, T(Q5_K)}, {MATRIX_DOWN, early, T(Q5_K)}}},
    {"Q4_K_M", 15, T(Q4_K), {{MATRIX_VALUES, favoured, T(Q6_K)}, {MATRIX_DOWN, favoured, T(Q6_K)}}},
    {"Q5_K_S", 16, T(Q5_K), {{0}}},
    {"Q5_K_M", 17, T(Q5_K), {{MATRIX_VALUES, favoured, T(Q6_K)}, {MATRIX_DOWN, favoured, T(Q6_K)}}},
    {"Q6_K", 18, T(Q6_K), {{0}}},
    {"IQ4_NL", 25, T(IQ4_NL), {{MATRIX_VALUES, grouped, T(Q5_K)}, {MATRIX_DOWN, early_without_importance, T(Q5_K)}}},
    {"IQ4_XS", 30, T(IQ4_XS), {{MATRIX_VALUES, grouped, T(Q5_K)}, {MATRIX_DOWN, early_without_importance, T(Q5_K)}}},
    {"MXFP4", 38, T(MXFP4), {{0}}},
    {"MXFP4_MOE", 38, T(Q8_0), {{MATRIX_OTHER, of_experts, T(MXFP4)}, {MATRIX_DOWN, of_experts, T(MXFP4)}}},
};
// clang-format on

static const char *const synonyms[][2] = {{"Q3_K", "Q3_K_M"}, {"Q4_K", "Q4_K_M"}, {"Q5_K", "Q5_K_M"}};

tenon_status mix_find(const char *name, const struct mix **mix, tenon_fault *fault)
{
    for (size_t i = 0; i < TENON_COUNT(synonyms); i++)
        name = strcasecmp(name, synonyms[i][0]) == 0 ? synonyms[i][1] : name;
    for (*mix = mixes; *mix < mixes + TENON_COUNT(mixes); ++*mix) {
        if (strcasecmp((*mix)->name, name) == 0)
            return TENON_OK;
    }
    *mix = NULL;
    tenon_bytes remedy = {0};
    for (size_t i = 0; i < TENON_COUNT(mixes); i++)
        tenon_bytes_print(&remedy, "%s%s", i == 0 ? "use one of " : ", ", mixes[i].name);
    tenon_fault_set(fault, TENON_ERR_INVALID, tenon_bytes_string(&remedy), "tenon does not write the type \"%.64s\"",
                    name);
    tenon_bytes_free(&remedy);
    return TENON_ERR_INVALID;
}

static uint32_t choose(const struct mix *mix, const struct matrix_facts *facts)
{
    const bool is_coarse = mix->type != T(Q8_0) && tenon_type_by_id(mix->type)->block_weights > 1;
    if (is_coarse && facts->role == MATRIX_OUTPUT)
        return T(Q6_K);

    /* Beside eight experts these cost next to nothing. */
    if (is_coarse && facts->experts == 8 && (facts->role == MATRIX_KEYS || facts->role == MATRIX_VALUES))
        return T(Q8_0);
    const bool is_under_five_bits = mix->type == T(Q2_K) || mix->type == T(Q3_K) || mix->type == T(Q4_K) ||
                                    mix->type == T(IQ4_NL) || mix->type == T(IQ4_XS);
    if (is_under_five_bits && facts->experts == 8 && facts->role == MATRIX_ATTENTION_OUTPUT)
        return T(Q5_K);
    for (const struct mix_rule *rule = mix->rules; rule->applies; rule++) {
        if (rule->role == facts->role && rule->applies(facts))
            return rule->type;
    }
    return mix->type;
}

const tenon_type *mix_type_for(const struct mix *mix, const struct matrix_facts *facts)
{
    return tenon_type_by_id(choose(mix, facts));
}

const tenon_type *type_for_width(const tenon_type *type, uint64_t width)
{
    static const uint32_t stand_ins[][2] = {{T(Q2_K), T(Q4_0)}, {T(Q3_K), T(Q4_0)}, {T(Q4_K), T(Q5_0)},
                                            {T(Q5_K), T(Q5_1)}, {T(Q6_K), T(Q8_0)}, {T(IQ4_XS), T(IQ4_NL)}};
    if (width % type->block_weights == 0)
        return type;
    for (size_t i = 0; i < TENON_COUNT(stand_ins); i++) {
        if (stand_ins[i][0] == type->id)
            return type_for_width(tenon_type_by_id(stand_ins[i][1]), width);
    }
    return tenon_type_by_id(T(F16));
}
