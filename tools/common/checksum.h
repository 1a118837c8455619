/* Checksums, in lower-case hexadecimal. Results are kept by the pool. */
#ifndef TENON_TOOLS_COMMON_CHECKSUM_H
#define TENON_TOOLS_COMMON_CHECKSUM_H

#include "common/pool.h"
#include "common/text.h"

#define SHA1_DIGITS 40
#define SHA256_DIGITS 64

char *hexadecimal_of(const unsigned char *bytes, size_t count, struct pool *pool);
const char *sha256_of(struct text text, struct pool *pool);

/* Whether `text`, which may be NULL, is exactly `digits` lower-case hexadecimal digits. */
bool is_hexadecimal(const char *text, size_t digits);

#endif
