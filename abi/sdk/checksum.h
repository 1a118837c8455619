/* Telling bytes apart by accident, not against an adversary. */
#ifndef TENON_SDK_CHECKSUM_H
#define TENON_SDK_CHECKSUM_H

#include <stdint.h>

/* XXH64. Stored formats depend on it. `data` may be unaligned, and NULL if `bytes` is 0. */
uint64_t tenon_checksum(const void *data, uint64_t bytes, uint64_t seed);

#endif
