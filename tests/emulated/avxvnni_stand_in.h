/* AVX-VNNI for a processor that has only AVX2, since qemu offers no such processor. It is forced into isa.c and the
 * files of that set, so it checks their logic and not the instructions that are shipped. */
#ifndef TENON_TESTS_EMULATED_AVXVNNI_STAND_IN_H
#define TENON_TESTS_EMULATED_AVXVNNI_STAND_IN_H

#include <cpuid.h>
#include <immintrin.h>

static inline int cpuid_with_avxvnni(unsigned leaf, unsigned subleaf, unsigned *eax, unsigned *ebx, unsigned *ecx,
                                     unsigned *edx)
{
    const int has_leaf = __get_cpuid_count(leaf, subleaf, eax, ebx, ecx, edx);
    if (leaf == 7)
        *eax = subleaf == 0 ? 1 : bit_AVXVNNI; /* subleaf 0 gives the number of the last */
    return has_leaf;
}

#define __get_cpuid_count cpuid_with_avxvnni

#ifdef __AVX2__
static inline __m256i add_word_products(__m256i sums, __m256i a, __m256i b)
{
    return _mm256_add_epi32(sums, _mm256_madd_epi16(a, b));
}

/* Even and odd bytes are widened apart, so that nothing saturates. */
static inline __m256i add_byte_products(__m256i sums, __m256i unsigned_bytes, __m256i signed_bytes)
{
    sums = add_word_products(sums, _mm256_and_si256(unsigned_bytes, _mm256_set1_epi16(0xFF)),
                             _mm256_srai_epi16(_mm256_slli_epi16(signed_bytes, 8), 8));
    return add_word_products(sums, _mm256_srli_epi16(unsigned_bytes, 8), _mm256_srai_epi16(signed_bytes, 8));
}

#define __AVXVNNI__ 1
#undef _mm256_dpbusd_epi32
#undef _mm256_dpwssd_epi32
#define _mm256_dpbusd_epi32 add_byte_products
#define _mm256_dpwssd_epi32 add_word_products
#define _mm256_dpbusd_avx_epi32 add_byte_products
#define _mm256_dpwssd_avx_epi32 add_word_products
#endif

#endif
