/* SHA-256, for identities that nobody must be able to forge. */
#ifndef TENON_SDK_SHA256_H
#define TENON_SDK_SHA256_H

#include <stdint.h>

/* The digest's bytes are these words', most significant first. */
typedef struct tenon_sha256_digest {
    uint32_t words[8];
} tenon_sha256_digest;

tenon_sha256_digest tenon_sha256(const void *bytes, uint64_t length);

#endif
