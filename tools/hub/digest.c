#include "hub/digest.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <openssl/evp.h>

#include "common/checksum.h"

#define CHUNK_BYTES (1 << 16)

static bool hash_contents(struct pull *pull, const struct remote_file *file, int descriptor, EVP_MD_CTX *hash)
{
    struct stat status;
    const bool git_object = is_hexadecimal(file->digest, SHA1_DIGITS);
    if (fstat(descriptor, &status) != 0 || !EVP_DigestInit_ex(hash, git_object ? EVP_sha1() : EVP_sha256(), NULL))
        return false;
    const uint64_t size = (uint64_t)status.st_size;
    if (git_object) {
        const char *header = pool_format(pull->pool, "blob %" PRIu64, size);
        EVP_DigestUpdate(hash, header, strlen(header) + 1);
    }

    const char *label = pool_format(pull->pool, "checking %s", file->path);
    char chunk[CHUNK_BYTES];
    for (uint64_t done = 0;;) {
        const ssize_t count = read(descriptor, chunk, sizeof chunk);
        if (count <= 0)
            return count == 0;
        EVP_DigestUpdate(hash, chunk, (size_t)count);
        done += (uint64_t)count;
        pull->observer->progress(pull->observer->user, label, done, size);
    }
}

const char *digest_of_file(struct pull *pull, const struct remote_file *file, const char *local)
{
    const int descriptor = open(local, O_RDONLY);
    if (descriptor < 0) {
        fail_system(pull->failure, "read", local);
        return NULL;
    }
    EVP_MD_CTX *hash = must_have(EVP_MD_CTX_new());
    unsigned char bytes[EVP_MAX_MD_SIZE];
    unsigned length = 0;
    char *digest = NULL;
    if (hash_contents(pull, file, descriptor, hash) && EVP_DigestFinal_ex(hash, bytes, &length))
        digest = hexadecimal_of(bytes, length, pull->pool);
    else
        fail_system(pull->failure, "read", local);
    EVP_MD_CTX_free(hash);
    close(descriptor);
    return digest;
}
