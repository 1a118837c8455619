#include "sdk/os/cache.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sdk/bytes.h"
#include "sdk/checksum.h"
#include "sdk/os/mapping.h"
#include "sdk/os/path.h"

static const char *make_folder(const char *path)
{
    if (!path)
        return NULL;
    return mkdir(path, 0700) == 0 || tenon_path_kind(path) == TENON_PATH_FOLDER ? path : NULL;
}

static const char *make_under(tenon_arena *arena, const char *parent, const char *name)
{
    return parent && parent[0] == '/' ? make_folder(tenon_path_join(arena, parent, name)) : NULL;
}

const char *tenon_cache_folder(tenon_arena *arena, const char *topic)
{
    const char *root = secure_getenv("XDG_CACHE_HOME");
    root = root && root[0] == '/' ? make_folder(root) : make_under(arena, secure_getenv("HOME"), ".cache");
    return make_under(arena, make_under(arena, root, "tenon"), topic);
}

/* A checksum comes first, since a crash can leave a renamed file without its contents. */
void tenon_cache_store(const char *path, const void *data, size_t bytes)
{
    tenon_bytes temporary = {0};
    const int descriptor = tenon_bytes_print(&temporary, "%s.XXXXXX", path) ? mkostemp(temporary.data, O_CLOEXEC) : -1;
    if (descriptor >= 0) {
        const uint64_t checksum = tenon_checksum(data, bytes, 0);
        const bool is_whole = write(descriptor, &checksum, sizeof checksum) == sizeof checksum &&
                              write(descriptor, data, bytes) == (ssize_t)bytes;
        if (close(descriptor) != 0 || !is_whole || rename(temporary.data, path) != 0)
            unlink(temporary.data);
    }
    tenon_bytes_free(&temporary);
}

const void *tenon_cache_load(tenon_arena *arena, const char *path, size_t *bytes)
{
    tenon_mapping file;
    tenon_fault ignored;
    if (tenon_map_file(path, &file, &ignored) != TENON_OK)
        return NULL;
    const void *copy = NULL;
    uint64_t checksum = 0;
    if (file.bytes > sizeof checksum) {
        *bytes = file.bytes - sizeof checksum;
        checksum = tenon_checksum(file.data + sizeof checksum, *bytes, 0);
        if (memcmp(&checksum, file.data, sizeof checksum) == 0)
            copy = tenon_arena_copy(arena, file.data + sizeof checksum, *bytes);
    }
    tenon_unmap_file(&file);
    return copy;
}

void tenon_leave_mark(const char *path)
{
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor >= 0)
        close(descriptor);
}

bool tenon_file_stamp(const char *path, uint64_t *stamp)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    const uint64_t facts[] = {status.st_ino, (uint64_t)status.st_size, (uint64_t)status.st_ctim.tv_sec,
                              (uint64_t)status.st_ctim.tv_nsec};
    *stamp = tenon_checksum(facts, sizeof facts, 0);
    return true;
}
