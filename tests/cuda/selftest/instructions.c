/* What nvcc's code computes under the interpreter, against the host's own arithmetic. */
#include <string.h>

#include "cuda/selftest/expressions.h"
#include "cuda/selftest/rig.h"
#include "sdk/types/half.h"
#include "support/random.h"

enum { THREADS = 250 }; /* the last warp is not full */

static void run_sound(const char *kernel, unsigned threads, const void *in, size_t in_bytes, void *out,
                      size_t out_bytes)
{
    CUstream stream = start_driver("13000", "90");
    compute(stream, function_in(made_file("sound.ptx"), kernel), threads, in, in_bytes, out, out_bytes);
}

Test(instructions, integers_and_divergence)
{
    static const uint64_t edges[] = {0, 1, UINT64_MAX, INT64_MAX, 0x80000000, 0xFFFFFFFF, 0x8000, UINT64_C(1) << 63};
    static uint64_t in[THREADS][2];
    static uint64_t out[THREADS][INTEGER_RESULTS];
    uint64_t seed = 1;
    for (unsigned i = 0; i < THREADS; i++) {
        in[i][0] = i < 64 ? edges[i / 8] : random_bits(&seed);
        in[i][1] = i < 64 ? edges[i % 8] : random_bits(&seed);
    }
    run_sound("integers", THREADS, in, sizeof in, out, sizeof out);
    for (unsigned i = 0; i < THREADS; i++) {
        uint64_t expected[INTEGER_RESULTS];
        integer_results(in[i][0], in[i][1], expected);
        for (unsigned k = 0; k < INTEGER_RESULTS; k++)
            cr_assert_eq(out[i][k], expected[k], "result %u of thread %u", k, i);
    }
}

Test(instructions, reals_and_the_math_library)
{
    static const float edges[] = {0, -0.0F, 1, 2.5F, -3.5F, 1e-40F, INFINITY, NAN};
    static float in[THREADS][2];
    static float out[THREADS][REAL_RESULTS];
    uint64_t seed = 2;
    for (unsigned i = 0; i < THREADS; i++) {
        in[i][0] = i < 64 ? edges[i / 8] : (float)(random_bits(&seed) % 100000) / 1250 - 40;
        in[i][1] = i < 64 ? edges[i % 8] : (float)(random_bits(&seed) % 100000) / 12500 - 4;
    }
    run_sound("reals", THREADS, in, sizeof in, out, sizeof out);
    for (unsigned i = 0; i < THREADS; i++) {
        float expected[REAL_RESULTS];
        real_results(in[i][0], in[i][1], expected);
        for (unsigned k = 0; k < REAL_RESULTS; k++) {
            const float tolerance = k < 11 ? 0 : 1e-6F * fabsf(expected[k]) + 1e-44F; /* the first are exact */
            cr_assert(out[i][k] == expected[k] || fabsf(out[i][k] - expected[k]) <= tolerance ||
                          (isnan(out[i][k]) && isnan(expected[k])),
                      "result %u for %g and %g is %.9g, not %.9g", k, in[i][0], in[i][1], out[i][k], expected[k]);
        }
    }
}

Test(instructions, every_half)
{
    static float midway[65536];
    static uint32_t out[65536][2];
    for (uint32_t bits = 0; bits < 65536; bits++)
        midway[bits] = (tenon_float_from_f16((uint16_t)bits) + tenon_float_from_f16((uint16_t)(bits + 1))) / 2;
    run_sound("halves", THREADS, midway, sizeof midway, out, sizeof out);
    for (uint32_t bits = 0; bits < 65536; bits++) {
        const uint32_t narrowed = isnan(midway[bits]) ? 0x7FFF : tenon_f16_from_float(midway[bits]);
        if (out[bits][0] != tenon_bits_from_float(tenon_float_from_f16((uint16_t)bits)) || out[bits][1] != narrowed)
            cr_assert_fail("half %#x", bits);
    }
}

Test(instructions, intrinsics)
{
    const uint32_t in[] = {0x80FF7F01, 0x04030201, 1};
    const uint32_t expected[] = {(uint32_t)(10 + 1 + 127 * 2 - 3 - 128 * 4),
                                 10 + 1 + 127 * 2 + 255 * 3 + 128 * 4,
                                 0x04FF0201,
                                 0xFFFF0000,
                                 (0x80FF7F01 & 0x04030201) | 0x0F0F0F0F,
                                 0x0180FF7F,
                                 17 << 16 | 5 << 8 | 5,
                                 0x8040C020,
                                 (uint32_t)(UINT64_C(0x80FF7F01) * 0x04030201 >> 32),
                                 0x40004380, /* 2 and 3.75 */
                                 0x40403F80,
                                 2 << 8 | 3,
                                 INT32_MAX,
                                 0x3F7FFFFF,
                                 (uint32_t)-6,
                                 0x40200000};
    uint32_t out[sizeof expected / sizeof *expected];
    run_sound("intrinsics", 1, in, sizeof in, out, sizeof out);
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++)
        cr_expect_eq(out[i], expected[i], "result %zu is %#x, not %#x", i, out[i], expected[i]);
}

Test(instructions, collectives)
{
    int in[64];
    int out[64][10];
    int total = 0;
    for (int i = 0; i < 64; i++) {
        in[i] = 3 * i - 50; /* odd in the odd lanes, and rising */
        total += in[i];
    }
    run_sound("collectives", 64, in, sizeof in, out, sizeof out);
    for (int i = 0; i < 64; i++) {
        const int *warp = in + i / 32 * 32;
        const int expected[10] = {32,
                                  in[i ^ 5],
                                  in[i % 8 >= 3 ? i - 3 : i],
                                  in[i % 16 < 13 ? i + 3 : i],
                                  in[i / 8 * 8 + 6],
                                  (int)0xAAAAAAAA,
                                  warp[31],
                                  i & 16 ? 8 * (warp[16] + warp[31]) : warp[2],
                                  i < 32 ? 1 : 3,
                                  total};
        for (int k = 0; k < 10; k++)
            cr_assert_eq(out[i][k], expected[k], "result %d of thread %d", k, i);
    }
}
