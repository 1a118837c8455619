/* Arithmetic in 32 and 64 bits. What the hardware approximates is exact here. */
#include "instructions/lanewise.h"

#define ROUNDING "rn|rz|rm|rp?"

LANEWISE(add_f32, PUT_F32, F32(a) + F32(b))
LANEWISE(subtract_f32, PUT_F32, F32(a) - F32(b))
LANEWISE(multiply_f32, PUT_F32, F32(a) * F32(b))
LANEWISE(fused_f32, PUT_F32, fmaf(F32(a), F32(b), F32(c)))
LANEWISE(fused_saturated_f32, PUT_F32, saturate(fmaf(F32(a), F32(b), F32(c))))
LANEWISE(divide_f32, PUT_F32, F32(a) / F32(b))
/* It multiplies by a reciprocal, which vanishes for the largest divisors. */
LANEWISE(divide_roughly_f32, PUT_F32, fabsf(F32(b)) > 0x1p126F ? F32(a) * copysignf(0, F32(b)) : F32(a) / F32(b))
LANEWISE(negate_f32, PUT_F32, -F32(a))
LANEWISE(absolute_f32, PUT_F32, fabsf(F32(a)))
LANEWISE(copy_sign_f32, PUT_F32, copysignf(F32(b), F32(a)))
LANEWISE(min_f32, PUT_F32, real_min(F32(a), F32(b)))
LANEWISE(max_f32, PUT_F32, real_max(F32(a), F32(b)))
LANEWISE(reciprocal_f32, PUT_F32, 1 / F32(a))
LANEWISE(root_f32, PUT_F32, sqrtf(F32(a)))
LANEWISE(reciprocal_root_f32, PUT_F32, 1 / sqrtf(F32(a)))
LANEWISE(power_of_2_f32, PUT_F32, exp2f(F32(a)))
LANEWISE(logarithm_f32, PUT_F32, log2f(F32(a)))
LANEWISE(sine_f32, PUT_F32, sinf(F32(a)))
LANEWISE(cosine_f32, PUT_F32, cosf(F32(a)))
LANEWISE(tanh_f32, PUT_F32, tanhf(F32(a)))

LANEWISE(add_f64, PUT_F64, F64(a) + F64(b))
LANEWISE(subtract_f64, PUT_F64, F64(a) - F64(b))
LANEWISE(multiply_f64, PUT_F64, F64(a) * F64(b))
LANEWISE(fused_f64, PUT_F64, fma(F64(a), F64(b), F64(c)))
LANEWISE(divide_f64, PUT_F64, F64(a) / F64(b))
LANEWISE(negate_f64, PUT_F64, -F64(a))
LANEWISE(absolute_f64, PUT_F64, fabs(F64(a)))
LANEWISE(copy_sign_f64, PUT_F64, copysign(F64(b), F64(a)))
LANEWISE(min_f64, PUT_F64, fmin(F64(a), F64(b)))
LANEWISE(max_f64, PUT_F64, fmax(F64(a), F64(b)))
LANEWISE(reciprocal_f64, PUT_F64, 1 / F64(a))
LANEWISE(root_f64, PUT_F64, sqrt(F64(a)))
LANEWISE(reciprocal_root_f64, PUT_F64, 1 / sqrt(F64(a)))

const struct form real_forms[] = {
    LANEWISE_FORM("add " ROUNDING " ftz? f32", add_f32),
    LANEWISE_FORM("sub " ROUNDING " ftz? f32", subtract_f32),
    LANEWISE_FORM("mul " ROUNDING " ftz? f32", multiply_f32),
    LANEWISE_FORM("fma " ROUNDING " ftz? f32", fused_f32),
    LANEWISE_FORM("fma " ROUNDING " ftz? sat f32", fused_saturated_f32),
    LANEWISE_FORM("div " ROUNDING " full? ftz? f32", divide_f32),
    LANEWISE_FORM("div approx ftz? f32", divide_roughly_f32),
    LANEWISE_FORM("neg ftz? f32", negate_f32),
    LANEWISE_FORM("abs ftz? f32", absolute_f32),
    LANEWISE_FORM("copysign f32", copy_sign_f32),
    LANEWISE_FORM("min ftz? f32", min_f32),
    LANEWISE_FORM("max ftz? f32", max_f32),
    LANEWISE_FORM("rcp " ROUNDING " approx? ftz? f32", reciprocal_f32),
    LANEWISE_FORM("sqrt " ROUNDING " approx? ftz? f32", root_f32),
    LANEWISE_FORM("rsqrt approx ftz? f32", reciprocal_root_f32),
    LANEWISE_FORM("ex2 approx ftz? f32", power_of_2_f32),
    LANEWISE_FORM("lg2 approx ftz? f32", logarithm_f32),
    LANEWISE_FORM("sin approx ftz? f32", sine_f32),
    LANEWISE_FORM("cos approx ftz? f32", cosine_f32),
    LANEWISE_FORM("tanh approx f32", tanh_f32),
    LANEWISE_FORM("add " ROUNDING " f64", add_f64),
    LANEWISE_FORM("sub " ROUNDING " f64", subtract_f64),
    LANEWISE_FORM("mul " ROUNDING " f64", multiply_f64),
    LANEWISE_FORM("fma " ROUNDING " f64", fused_f64),
    LANEWISE_FORM("div " ROUNDING " f64", divide_f64),
    LANEWISE_FORM("neg f64", negate_f64),
    LANEWISE_FORM("abs f64", absolute_f64),
    LANEWISE_FORM("copysign f64", copy_sign_f64),
    LANEWISE_FORM("min f64", min_f64),
    LANEWISE_FORM("max f64", max_f64),
    LANEWISE_FORM("rcp " ROUNDING " approx? ftz? f64", reciprocal_f64),
    LANEWISE_FORM("sqrt " ROUNDING " f64", root_f64),
    LANEWISE_FORM("rsqrt approx ftz? f64", reciprocal_root_f64),
    {0},
};
