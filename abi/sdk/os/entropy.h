/* Bits that no file and no request can predict: for seeds, and for hash tables that must not be flooded. */
#ifndef TENON_SDK_OS_ENTROPY_H
#define TENON_SDK_OS_ENTROPY_H

#include <stdint.h>

/* Never blocks and never fails. Not for cryptography. */
uint64_t tenon_entropy(void);

/* A one-to-one scrambling in which every bit of the result depends on every bit of `bits`. */
static inline uint64_t tenon_scramble(uint64_t bits)
{
    const uint64_t multiplier = UINT64_C(0xD6E8FEB86659FD93);
    bits = (bits ^ (bits >> 32)) * multiplier;
    bits = (bits ^ (bits >> 32)) * multiplier;
    return bits ^ (bits >> 32);
}

#endif
