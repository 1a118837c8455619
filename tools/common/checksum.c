#include "common/checksum.h"

#include <stdio.h>
#include <string.h>

#include <openssl/sha.h>

char *hexadecimal_of(const unsigned char *bytes, size_t count, struct pool *pool)
{
    char *digits = pool_allocate(pool, 2 * count + 1, 1);
    for (size_t i = 0; i < count; i++)
        snprintf(digits + 2 * i, 3, "%02x", bytes[i]);
    return digits;
}

const char *sha256_of(struct text text, struct pool *pool)
{
    unsigned char bytes[SHA256_DIGEST_LENGTH];
    SHA256((const unsigned char *)text.data, text.length, bytes);
    return hexadecimal_of(bytes, sizeof bytes, pool);
}

bool is_hexadecimal(const char *text, size_t digits)
{
    return text && strspn(text, "0123456789abcdef") == digits && text[digits] == '\0';
}
