/* A 32-bit word of each of four rows, side by side as in a panel. Every processor has vectors of this size. */
#ifndef TENON_CPU_MATMUL_QUAD_H
#define TENON_CPU_MATMUL_QUAD_H

#include <string.h>

#include "sdk/types/blocks.h"
#include "specialise.h"

#define QUAD_ROWS 4U

typedef uint32_t quad __attribute__((vector_size(16)));
typedef uint8_t quad_bytes __attribute__((vector_size(16)));

/* The same stored block of each row. */
struct quad_blocks {
    const uint8_t *of_row[QUAD_ROWS];
};

SPECIALISED quad quad_word_at(const struct quad_blocks *blocks, size_t at)
{
    const uint8_t *const *row = blocks->of_row;
    return (quad){tenon_u32_at(row[0] + at), tenon_u32_at(row[1] + at), tenon_u32_at(row[2] + at),
                  tenon_u32_at(row[3] + at)};
}

SPECIALISED quad zip_first_halves(quad a, quad b)
{
    return (quad){a[0], b[0], a[1], b[1]};
}

SPECIALISED quad zip_last_halves(quad a, quad b)
{
    return (quad){a[2], b[2], a[3], b[3]};
}

/* Reads `count` consecutive words, a multiple of four, by transposing squares of them. */
SPECIALISED void quad_words_at(const struct quad_blocks *blocks, size_t at, size_t count, quad *words)
{
    UNROLLED
    for (size_t word = 0; word < count; word += 4) {
        quad rows[QUAD_ROWS];
        UNROLLED
        for (size_t row = 0; row < QUAD_ROWS; row++)
            memcpy(&rows[row], blocks->of_row[row] + at + word * sizeof(uint32_t), sizeof(quad));
        const quad even[] = {zip_first_halves(rows[0], rows[2]), zip_last_halves(rows[0], rows[2])};
        const quad odd[] = {zip_first_halves(rows[1], rows[3]), zip_last_halves(rows[1], rows[3])};
        words[word] = zip_first_halves(even[0], odd[0]);
        words[word + 1] = zip_last_halves(even[0], odd[0]);
        words[word + 2] = zip_first_halves(even[1], odd[1]);
        words[word + 3] = zip_last_halves(even[1], odd[1]);
    }
}

/* A field of `bits` bits, from bit `first`, of every byte. */
SPECIALISED quad quad_bits(quad words, uint32_t first, uint32_t bits)
{
    return words >> first & 0x01010101U * ((1U << bits) - 1);
}

/* Zips the first eight bytes with the last eight. */
SPECIALISED quad zip_own_halves(quad words)
{
    const quad_bytes first = (quad_bytes)words;
    const quad_bytes last = (quad_bytes)(quad){words[2], words[3], words[2], words[3]};
#ifdef __clang__
    return (quad)__builtin_shufflevector(first, last, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
#else
    return (quad)__builtin_shuffle(first, last, (quad_bytes){0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23});
#endif
}

/* Word n of the result has byte n of each row. */
SPECIALISED quad quad_by_byte(quad words)
{
    return zip_own_halves(zip_own_halves(words));
}

#endif
