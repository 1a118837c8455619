#include "sdk/checksum.h"

#include <string.h>

#define PRIME_1 UINT64_C(0x9E3779B185EBCA87)
#define PRIME_2 UINT64_C(0xC2B2AE3D27D4EB4F)
#define PRIME_3 UINT64_C(0x165667B19E3779F9)
#define PRIME_4 UINT64_C(0x85EBCA77C2B2AE63)
#define PRIME_5 UINT64_C(0x27D4EB2F165667C5)

#define STRIPE_BYTES 32

static uint64_t rotate(uint64_t bits, unsigned count)
{
    return bits << count | bits >> (64 - count);
}

static uint64_t word_at(const unsigned char *data, size_t bytes)
{
    uint64_t word = 0;
    memcpy(&word, data, bytes);
    return word;
}

static uint64_t stir(uint64_t lane, uint64_t word)
{
    return rotate(lane + word * PRIME_2, 31) * PRIME_1;
}

static uint64_t sum_stripes(const unsigned char *data, uint64_t count, uint64_t seed)
{
    uint64_t lanes[] = {seed + PRIME_1 + PRIME_2, seed + PRIME_2, seed, seed - PRIME_1};
    for (uint64_t stripe = 0; stripe < count; stripe++, data += STRIPE_BYTES) {
        lanes[0] = stir(lanes[0], word_at(data, 8));
        lanes[1] = stir(lanes[1], word_at(data + 8, 8));
        lanes[2] = stir(lanes[2], word_at(data + 16, 8));
        lanes[3] = stir(lanes[3], word_at(data + 24, 8));
    }
    uint64_t sum = rotate(lanes[0], 1) + rotate(lanes[1], 7) + rotate(lanes[2], 12) + rotate(lanes[3], 18);
    for (int i = 0; i < 4; i++)
        sum = (sum ^ stir(0, lanes[i])) * PRIME_1 + PRIME_4;
    return sum;
}

uint64_t tenon_checksum(const void *data, uint64_t bytes, uint64_t seed)
{
    const unsigned char *start = data;
    uint64_t sum = bytes + (bytes < STRIPE_BYTES ? seed + PRIME_5 : sum_stripes(start, bytes / STRIPE_BYTES, seed));

    uint64_t at = bytes - bytes % STRIPE_BYTES;
    for (; at + 8 <= bytes; at += 8)
        sum = rotate(sum ^ stir(0, word_at(start + at, 8)), 27) * PRIME_1 + PRIME_4;
    for (; at + 4 <= bytes; at += 4)
        sum = rotate(sum ^ word_at(start + at, 4) * PRIME_1, 23) * PRIME_2 + PRIME_3;
    for (; at < bytes; at++)
        sum = rotate(sum ^ start[at] * PRIME_5, 11) * PRIME_1;

    sum = (sum ^ sum >> 33) * PRIME_2;
    sum = (sum ^ sum >> 29) * PRIME_3;
    return sum ^ sum >> 32;
}
