/* How GPUs keep matrices and caches. This header is C, CUDA and GLSL at once.
 *
 * A quantised row is groups of 32 weights, taken apart into four planes so that neighbouring threads read neighbouring,
 * aligned bytes: low bits, high bits, scales, and a super scale for each eight groups. A format's number spells out
 * the bytes that a group, or eight of them, have in each plane. docs/gpu-backends.md gives the order of the bits. */
#ifndef TENON_SDK_GPU_FORMATS_H
#define TENON_SDK_GPU_FORMATS_H

#define GPU_GROUP 32u
#define GPU_SUPER_GROUPS 8u

#define GPU_OFFSETS 1u /* a weight is step * level + offset */
#define GPU_HALVES 2u  /* each half of a group has a step and an offset of its own */

#define GPU_FORMAT(serial, low, high, scale, super, flags)                                                             \
    ((serial) | (low) << 8 | (high) << 16 | (scale) << 20 | (super) << 24 | (flags) << 28)

#define GPU_SERIAL(format) (255u & (format))
#define GPU_LOW_BYTES(format) ((format) >> 8 & 255u)
#define GPU_HIGH_BYTES(format) ((format) >> 16 & 15u)
#define GPU_SCALE_BYTES(format) ((format) >> 20 & 15u)
#define GPU_SUPER_BYTES(format) ((format) >> 24 & 15u)
#define GPU_HAS(format, flag) (((format) >> 28 & (flag)) != 0u)
#define GPU_IS_QUANTISED(format) (GPU_LOW_BYTES(format) != 0u)

/* Where each plane starts in a row of `groups`. */
#define GPU_NEXT_PLANE(end) (((end) + 7u) & ~7u)
#define GPU_HIGH_AT(format, groups) GPU_NEXT_PLANE(GPU_LOW_BYTES(format) * (groups))
#define GPU_SCALES_AT(format, groups) GPU_NEXT_PLANE(GPU_HIGH_AT(format, groups) + GPU_HIGH_BYTES(format) * (groups))
#define GPU_SUPERS_AT(format, groups) GPU_NEXT_PLANE(GPU_SCALES_AT(format, groups) + GPU_SCALE_BYTES(format) * (groups))

/* These three are dense rows, as in the file. */
#define GPU_F32 0u
#define GPU_F16 1u
#define GPU_BF16 2u

#define GPU_Q4_0 GPU_FORMAT(3u, 16u, 0u, 2u, 0u, 0u)
#define GPU_Q4_1 GPU_FORMAT(4u, 16u, 0u, 4u, 0u, GPU_OFFSETS)
#define GPU_Q5_0 GPU_FORMAT(5u, 16u, 4u, 2u, 0u, 0u)
#define GPU_Q5_1 GPU_FORMAT(6u, 16u, 4u, 4u, 0u, GPU_OFFSETS)
#define GPU_Q8_0 GPU_FORMAT(7u, 32u, 0u, 2u, 0u, 0u)
#define GPU_Q2_K GPU_FORMAT(8u, 8u, 0u, 2u, 4u, (GPU_OFFSETS | GPU_HALVES))
#define GPU_Q3_K GPU_FORMAT(9u, 8u, 4u, 2u, 2u, GPU_HALVES)
#define GPU_Q4_K GPU_FORMAT(10u, 16u, 0u, 2u, 4u, GPU_OFFSETS)
#define GPU_Q5_K GPU_FORMAT(11u, 16u, 4u, 2u, 4u, GPU_OFFSETS)
#define GPU_Q6_K GPU_FORMAT(12u, 16u, 8u, 2u, 2u, GPU_HALVES)
#define GPU_IQ4_NL GPU_FORMAT(13u, 16u, 0u, 2u, 0u, 0u)
#define GPU_IQ4_XS GPU_FORMAT(14u, 16u, 0u, 1u, 2u, 0u)
#define GPU_MXFP4 GPU_FORMAT(15u, 16u, 0u, 1u, 0u, 0u)
#define GPU_IQ1_S GPU_FORMAT(16u, 4u, 0u, 2u, 2u, 0u)
#define GPU_IQ1_M GPU_FORMAT(17u, 4u, 2u, 1u, 2u, GPU_HALVES)
#define GPU_IQ2_XXS GPU_FORMAT(18u, 8u, 0u, 0u, 2u, 0u)
#define GPU_IQ2_XS GPU_FORMAT(19u, 8u, 0u, 1u, 2u, GPU_HALVES)
#define GPU_IQ2_S GPU_FORMAT(20u, 8u, 1u, 1u, 2u, GPU_HALVES)
#define GPU_IQ3_XXS GPU_FORMAT(21u, 8u, 4u, 0u, 2u, 0u)
#define GPU_IQ3_S GPU_FORMAT(22u, 8u, 4u, 2u, 2u, 0u)
#define GPU_FORMAT_COUNT 23u

/* The sixteen levels of IQ4 and of MXFP4 (doubled), as signed bytes in four words. */
#define GPU_IQ4_LEVELS 0xBFAD9881u, 0xF6EADDCFu, 0x26190D01u, 0x71594535u
#define GPU_FP4_LEVELS 0x03020100u, 0x0C080604u, 0xFDFEFF00u, 0xF4F8FAFCu

/* A codebook has a byte for each weight of an entry. IQ1's is 8 * level + 10: less 2 if the octet is shifted down,
 * and then less this, it gives eighths of a step. */
#define GPU_IQ1_ZERO 9

#endif
