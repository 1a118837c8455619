/* The definitions behind types.h, a file to each family. */
#ifndef TENON_SDK_TYPES_FAMILIES_H
#define TENON_SDK_TYPES_FAMILIES_H

#include <tenon/plugin/tensor.h>

/* plain.c */
extern const tenon_type tenon_type_f32, tenon_type_f16, tenon_type_bf16, tenon_type_f64;
extern const tenon_type tenon_type_u8, tenon_type_i8, tenon_type_i16, tenon_type_i32, tenon_type_i64;

/* legacy.c */
extern const tenon_type tenon_type_q4_0, tenon_type_q4_1, tenon_type_q5_0, tenon_type_q5_1, tenon_type_q8_0;

/* k_quants.c */
extern const tenon_type tenon_type_q2_k, tenon_type_q3_k, tenon_type_q4_k, tenon_type_q5_k, tenon_type_q6_k;

/* nonlinear.c */
extern const tenon_type tenon_type_iq4_nl, tenon_type_iq4_xs, tenon_type_mxfp4, tenon_type_mxfp4_paired;

/* i_quants.c */
extern const tenon_type tenon_type_iq1_s, tenon_type_iq1_m, tenon_type_iq2_xxs, tenon_type_iq2_xs, tenon_type_iq2_s;
extern const tenon_type tenon_type_iq3_xxs, tenon_type_iq3_s;

/* `decode_block` over a run of blocks. Inlined, so that each decoder is one loop without calls. */
static inline void tenon_decode_blocks(const tenon_type *type, void (*decode_block)(const uint8_t *, float *),
                                       const void *blocks, uint64_t count, float *weights)
{
    for (uint64_t index = 0; index < count; index++)
        decode_block((const uint8_t *)blocks + index * type->block_bytes, weights + index * type->block_weights);
}

#endif
