#include "sdk/sha256.h"

#include <string.h>

#define BLOCK_BYTES 64
#define ROUNDS 64

/* The fractions of the first primes' cube roots, and of their square roots (FIPS 180-4). */
static const uint32_t round_constants[ROUNDS] = {
    0x428A2F98, 0x71374491, 0xB5C0FBCF, 0xE9B5DBA5, 0x3956C25B, 0x59F111F1, 0x923F82A4, 0xAB1C5ED5,
    0xD807AA98, 0x12835B01, 0x243185BE, 0x550C7DC3, 0x72BE5D74, 0x80DEB1FE, 0x9BDC06A7, 0xC19BF174,
    0xE49B69C1, 0xEFBE4786, 0x0FC19DC6, 0x240CA1CC, 0x2DE92C6F, 0x4A7484AA, 0x5CB0A9DC, 0x76F988DA,
    0x983E5152, 0xA831C66D, 0xB00327C8, 0xBF597FC7, 0xC6E00BF3, 0xD5A79147, 0x06CA6351, 0x14292967,
    0x27B70A85, 0x2E1B2138, 0x4D2C6DFC, 0x53380D13, 0x650A7354, 0x766A0ABB, 0x81C2C92E, 0x92722C85,
    0xA2BFE8A1, 0xA81A664B, 0xC24B8B70, 0xC76C51A3, 0xD192E819, 0xD6990624, 0xF40E3585, 0x106AA070,
    0x19A4C116, 0x1E376C08, 0x2748774C, 0x34B0BCB5, 0x391C0CB3, 0x4ED8AA4A, 0x5B9CCA4F, 0x682E6FF3,
    0x748F82EE, 0x78A5636F, 0x84C87814, 0x8CC70208, 0x90BEFFFA, 0xA4506CEB, 0xBEF9A3F7, 0xC67178F2,
};
static const tenon_sha256_digest first_state = {
    {0x6A09E667, 0xBB67AE85, 0x3C6EF372, 0xA54FF53A, 0x510E527F, 0x9B05688C, 0x1F83D9AB, 0x5BE0CD19}};

static uint32_t turn(uint32_t word, int bits)
{
    return word >> bits | word << (32 - bits);
}

static void expand(const uint8_t *block, uint32_t *words)
{
    for (int i = 0; i < 16; i++, block += 4)
        words[i] = (uint32_t)block[0] << 24 | (uint32_t)block[1] << 16 | (uint32_t)block[2] << 8 | block[3];
    for (int i = 16; i < ROUNDS; i++) {
        const uint32_t early = words[i - 15];
        const uint32_t late = words[i - 2];
        words[i] = words[i - 16] + (turn(early, 7) ^ turn(early, 18) ^ early >> 3) + words[i - 7] +
                   (turn(late, 17) ^ turn(late, 19) ^ late >> 10);
    }
}

static void absorb(tenon_sha256_digest *state, const uint8_t *block)
{
    enum { A, B, C, D, E, F, G, H, WORD_COUNT };
    uint32_t words[ROUNDS];
    expand(block, words);
    tenon_sha256_digest work = *state;
    for (int round = 0; round < ROUNDS; round++) {
        const uint32_t *w = work.words;
        const uint32_t choice = (w[E] & w[F]) ^ (~w[E] & w[G]);
        const uint32_t majority = (w[A] & w[B]) ^ (w[A] & w[C]) ^ (w[B] & w[C]);
        const uint32_t first =
            w[H] + (turn(w[E], 6) ^ turn(w[E], 11) ^ turn(w[E], 25)) + choice + round_constants[round] + words[round];
        const uint32_t second = (turn(w[A], 2) ^ turn(w[A], 13) ^ turn(w[A], 22)) + majority;
        work = (tenon_sha256_digest){{first + second, w[A], w[B], w[C], w[D] + first, w[E], w[F], w[G]}};
    }
    for (int i = 0; i < WORD_COUNT; i++)
        state->words[i] += work.words[i];
}

tenon_sha256_digest tenon_sha256(const void *bytes, uint64_t length)
{
    tenon_sha256_digest state = first_state;
    const uint8_t *next = bytes;
    const uint64_t rest = length % BLOCK_BYTES;
    for (uint64_t block = 0; block < length / BLOCK_BYTES; block++, next += BLOCK_BYTES)
        absorb(&state, next);

    /* A single 1, zeros, and the number of bits. */
    uint8_t tail[2 * BLOCK_BYTES] = {0};
    const size_t tail_bytes = rest + 1 + sizeof length <= BLOCK_BYTES ? BLOCK_BYTES : 2 * BLOCK_BYTES;
    memcpy(tail, next, rest);
    tail[rest] = 0x80;
    for (size_t i = 0; i < sizeof length; i++)
        tail[tail_bytes - 1 - i] = (uint8_t)(8 * length >> (8 * i));
    for (size_t at = 0; at < tail_bytes; at += BLOCK_BYTES)
        absorb(&state, tail + at);
    return state;
}
