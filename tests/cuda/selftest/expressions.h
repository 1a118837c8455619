/* Compiled both by nvcc and by the host's compiler, whose results the interpreter must match. */
#ifndef TENON_TESTS_CUDA_SELFTEST_EXPRESSIONS_H
#define TENON_TESTS_CUDA_SELFTEST_EXPRESSIONS_H

#include <math.h>
#include <stdint.h>

#ifdef __CUDACC__
#define EVERYWHERE __device__ __forceinline__
#else
#define EVERYWHERE static inline
#endif

enum { INTEGER_RESULTS = 32, REAL_RESULTS = 20 };

/* Lanes take different ways through it, and it needs local memory. */
EVERYWHERE uint32_t wander(uint32_t a, uint32_t b)
{
    uint32_t table[16];
    for (uint32_t i = 0; i < 16; i++)
        table[i] = a * i;
    for (uint32_t i = 0; i < b % 23; i++) {
        switch ((a >> i) % 5) {
        case 0:
            table[a % 16] += i;
            break;
        case 1:
            a = a / (i + 1) + table[b % 16];
            continue;
        case 2:
            if (a % 7 == 0)
                return a;
            break;
        default:
            a ^= table[(a + i) % 16];
        }
        a += b;
    }
    return a + table[b % 16];
}

EVERYWHERE void integer_results(uint64_t x, uint64_t y, uint64_t *out)
{
    const uint32_t a = (uint32_t)x;
    const uint32_t b = (uint32_t)y;
    const int32_t s = (int32_t)a;
    const int32_t t = (int32_t)b;
    *out++ = x + y;
    *out++ = x - y * 3;
    *out++ = x * y + a;
    *out++ = x / (y >> 20 | 1);
    *out++ = x % 1000003;
    *out++ = (uint64_t)((int64_t)x / 77);
    *out++ = x << (b & 63) ^ y >> (a & 63);
    *out++ = (uint64_t)((int64_t)x >> (b & 63));
    *out++ = (int64_t)x < (int64_t)y ? x : ~y;
    *out++ = (uint64_t)((int64_t)s * t);
    *out++ = (uint64_t)a * b + x;
    *out++ = a / (b >> 9 | 1);
    *out++ = a % 12345;
    *out++ = (uint64_t)(s / 7);
    *out++ = (uint64_t)(s % ((t >> 12 & ~1) | 2));
    *out++ = (uint64_t)(s >> (b & 31));
    *out++ = a << (b & 31) | a >> (-b & 31);
    *out++ = (a & b) | (~a & 0x0F0F0F0FU);
    *out++ = a >> 5 & 0x7F;
    *out++ = (uint64_t)((int32_t)(a << 9) >> 20);
    *out++ = (uint64_t)(s < t ? s : t);
    *out++ = a > b ? a : b;
    *out++ = (uint64_t)(s < 0 ? -(int64_t)s : s);
    *out++ = (uint64_t)((int8_t)a * (int16_t)b);
    *out++ = (uint16_t)((uint16_t)a / ((uint8_t)b | 1U));
    *out++ = (uint64_t)((int16_t)a >> (b & 7));
    *out++ = (int16_t)a < (int16_t)b;
    *out++ = (a << 24 | (a & 0xFF00) << 8 | (a >> 8 & 0xFF00) | a >> 24);
    *out++ = (uint64_t)(float)(a >> 1);
    *out++ = (uint64_t)(int32_t)((float)s * 0.37F);
    *out++ = (uint64_t)(int64_t)((double)(int64_t)x * 0.25);
    *out = wander(a, b);
}

EVERYWHERE void real_results(float a, float b, float *out)
{
    *out++ = a + b;
    *out++ = a * b;
    *out++ = a / b;
    *out++ = fmaf(a, b, 0.5F);
    *out++ = fminf(a, b);
    *out++ = fmaxf(a, -b);
    *out++ = sqrtf(fabsf(a));
    *out++ = copysignf(a, b);
    *out++ = floorf(a);
    *out++ = rintf(a);
    *out++ = roundf(b);
    *out++ = expf(a);
    *out++ = logf(fabsf(a));
    *out++ = log1pf(fabsf(b));
    *out++ = tanhf(b);
    *out++ = sinf(a);
    *out++ = cosf(a * 0x1p20F); /* so large that the library reduces it the long way */
    *out++ = powf(fabsf(a), b);
    *out++ = erff(b);
    *out = (float)((double)a / (double)b + 1);
}

#endif
