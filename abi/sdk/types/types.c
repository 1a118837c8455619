#include "sdk/types/types.h"

#include "sdk/checked.h"
#include "sdk/fault.h"
#include "sdk/types/families.h"

static const tenon_type *const types[] = {
    &tenon_type_f32,   &tenon_type_f16,     &tenon_type_bf16,   &tenon_type_f64,   &tenon_type_u8,
    &tenon_type_i8,    &tenon_type_i16,     &tenon_type_i32,    &tenon_type_i64,   &tenon_type_q4_0,
    &tenon_type_q4_1,  &tenon_type_q5_0,    &tenon_type_q5_1,   &tenon_type_q8_0,  &tenon_type_q2_k,
    &tenon_type_q3_k,  &tenon_type_q4_k,    &tenon_type_q5_k,   &tenon_type_q6_k,  &tenon_type_iq1_s,
    &tenon_type_iq1_m, &tenon_type_iq2_xxs, &tenon_type_iq2_xs, &tenon_type_iq2_s, &tenon_type_iq3_xxs,
    &tenon_type_iq3_s, &tenon_type_iq4_nl,  &tenon_type_iq4_xs, &tenon_type_mxfp4, &tenon_type_mxfp4_paired,
};

const tenon_type *tenon_type_at(uint32_t index)
{
    return index < TENON_COUNT(types) ? types[index] : NULL;
}

const tenon_type *tenon_type_by_id(uint32_t id)
{
    for (size_t index = 0; index < TENON_COUNT(types); index++) {
        if (types[index]->id == id)
            return types[index];
    }
    return NULL;
}

/* Not strcasecmp(), which follows the locale. */
static bool spells(const char *text, const char *capitals)
{
    for (; *capitals; text++, capitals++) {
        const int letter = *text >= 'a' && *text <= 'z' ? *text - 'a' + 'A' : *text;
        if (letter != *capitals)
            return false;
    }
    return *text == '\0';
}

const tenon_type *tenon_type_by_name(const char *name)
{
    for (size_t index = 0; index < TENON_COUNT(types); index++) {
        if (spells(name, types[index]->name))
            return types[index];
    }
    return NULL;
}

bool tenon_type_is_integer(const tenon_type *type)
{
    const uint32_t id = type->id;
    return id == TENON_TYPE_U8 || id == TENON_TYPE_I8 || id == TENON_TYPE_I16 || id == TENON_TYPE_I32 ||
           id == TENON_TYPE_I64;
}

uint64_t tenon_type_bytes(const tenon_type *type, uint64_t weights)
{
    if (weights == UINT64_MAX) /* a count that has saturated must not shrink back into range */
        return UINT64_MAX;
    return tenon_product(tenon_divide_up(weights, type->block_weights), type->block_bytes);
}
