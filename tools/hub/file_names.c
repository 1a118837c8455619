#include "hub/file_names.h"

#include <stdlib.h>
#include <string.h>

#define SHARD_SUFFIX_LENGTH (sizeof "-00001-of-00002.gguf" - 1)

/* The N of STEM-0000K-of-0000N.gguf, with K in `*number`; 0 if the file is not a shard. */
static long read_shard(const char *path, long *number)
{
    const size_t length = strlen(path);
    if (length < SHARD_SUFFIX_LENGTH)
        return 0;
    const char *suffix = path + length - SHARD_SUFFIX_LENGTH;
    if (suffix[0] != '-' || strspn(suffix + 1, "0123456789") != 5 || !after_prefix(suffix + 6, "-of-") ||
        strspn(suffix + 10, "0123456789") != 5)
        return 0;
    *number = strtol(suffix + 1, NULL, 10);
    return strtol(suffix + 10, NULL, 10);
}

const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool is_projector(const char *name)
{
    return strcasestr(name, "mmproj") != NULL;
}

bool is_draft(const char *name)
{
    return after_prefix(name, "mtp-") != NULL;
}

bool is_model_gguf(const char *path)
{
    const char *name = file_name(path);
    long number = 1;
    read_shard(path, &number);
    return has_suffix(name, ".gguf") && number == 1 && !is_projector(name) && !after_prefix(name, "imatrix") &&
           !has_suffix(name, "imatrix.gguf") && !is_draft(name);
}

struct text label_of(const char *path)
{
    const char *name = file_name(path);
    const size_t end = strlen(name) - (shard_count(name) ? SHARD_SUFFIX_LENGTH : strlen(".gguf"));
    size_t start = end;
    while (start > 0 && name[start - 1] != '-' && name[start - 1] != '.')
        start--;
    if (start >= 3 && after_prefix(name + start - 3, "UD-") && (start == 3 || strchr("-.", name[start - 4])))
        start -= 3;
    return (struct text){name + start, end - start};
}

long shard_count(const char *path)
{
    long number = 0;
    return has_suffix(path, ".gguf") ? read_shard(path, &number) : 0;
}

const char *shard_path(const char *path, long number, struct pool *pool)
{
    const int stem = (int)(strlen(path) - SHARD_SUFFIX_LENGTH);
    return pool_format(pool, "%.*s-%05ld-of-%05ld.gguf", stem, path, number, shard_count(path));
}

const char *name_of_file(const char *path, struct pool *pool)
{
    const size_t ending = shard_count(path) ? SHARD_SUFFIX_LENGTH : has_suffix(path, ".gguf") ? strlen(".gguf") : 0;
    return pool_format(pool, "%.*s", (int)(strlen(path) - ending), path);
}
