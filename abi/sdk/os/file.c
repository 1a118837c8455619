#include "sdk/os/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sdk/checked.h"
#include "sdk/os/pages.h"

static tenon_status fail_with_errno(tenon_fault *fault, const char *action, const char *path)
{
    const int number = errno;
    struct stat status;
    if (number == ENOENT && lstat(path, &status) == 0)
        return tenon_fail(fault, TENON_ERR_NOT_FOUND, "download it again, or copy the link's target too (cp -L)",
                          "%s is a link to a file that does not exist", path);
    if (number == ENOENT)
        return tenon_fail(fault, TENON_ERR_NOT_FOUND, "check the path", "%s does not exist", path);
    char room[128];
    return tenon_fail(fault, number == ENOMEM ? TENON_ERR_NO_MEMORY : TENON_ERR_IO,
                      "check the path, its permissions and the process's limits", "cannot %s %s: %s", action, path,
                      strerror_r(number, room, sizeof room));
}

enum tenon_path_kind tenon_path_kind(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return lstat(path, &status) == 0 ? TENON_PATH_OTHER : TENON_PATH_MISSING;
    if (S_ISREG(status.st_mode))
        return TENON_PATH_FILE;
    return S_ISDIR(status.st_mode) ? TENON_PATH_FOLDER : TENON_PATH_OTHER;
}

const char *tenon_path_join(tenon_arena *arena, const char *folder, const char *name)
{
    const size_t room = strlen(folder) + strlen(name) + sizeof "/";
    char *path = tenon_arena_allocate(arena, room, 1);
    if (path)
        snprintf(path, room, "%s%s%s", folder, tenon_ends_with(folder, "/") ? "" : "/", name);
    return path;
}

tenon_status tenon_path_resolve(tenon_arena *arena, const char *path, const char **resolved, tenon_fault *fault)
{
    char room[PATH_MAX];
    if (!realpath(path, room))
        return fail_with_errno(fault, "follow", path);
    *resolved = tenon_arena_copy(arena, room, strlen(room));
    return *resolved ? TENON_OK : tenon_fail_memory(fault, "a path");
}

bool tenon_ends_with(const char *name, const char *suffix)
{
    const size_t length = strlen(name);
    return length >= strlen(suffix) && strcmp(name + length - strlen(suffix), suffix) == 0;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool collect_names(tenon_arena *arena, DIR *stream, const char *suffix, tenon_bytes *list)
{
    for (const struct dirent *entry = readdir(stream); entry; entry = readdir(stream)) {
        if (entry->d_name[0] == '.' || !tenon_ends_with(entry->d_name, suffix))
            continue;
        const char *name = tenon_arena_copy(arena, entry->d_name, strlen(entry->d_name));
        if (!name || !tenon_bytes_append(list, &name, sizeof name))
            return false;
    }
    const char *const end = NULL;
    return tenon_bytes_append(list, &end, sizeof end);
}

tenon_status tenon_list_folder(tenon_arena *arena, const char *folder, const char *suffix, const char *const **names,
                               tenon_fault *fault)
{
    DIR *stream = opendir(folder);
    if (!stream)
        return fail_with_errno(fault, "list", folder);
    tenon_bytes list = {0};
    const char **sorted = NULL;
    if (collect_names(arena, stream, suffix, &list))
        sorted = tenon_arena_copy(arena, list.data, list.length);
    if (sorted)
        qsort(sorted, list.length / sizeof *sorted - 1, sizeof *sorted, compare_names);
    tenon_bytes_free(&list);
    closedir(stream);
    *names = sorted;
    return sorted ? TENON_OK : tenon_fail_memory(fault, "the names in a folder");
}

static tenon_status map_descriptor(int descriptor, const char *path, tenon_mapping *mapping, tenon_fault *fault)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return fail_with_errno(fault, "examine", path);
    if (!S_ISREG(status.st_mode))
        return tenon_fail(fault, TENON_ERR_INVALID, "give a regular file", "%s is a folder, a pipe or a device", path);
    if (status.st_size == 0)
        return TENON_OK;
    void *data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (data == MAP_FAILED)
        return fail_with_errno(fault, "map", path);
    *mapping = (tenon_mapping){
        .data = data, .bytes = (uint64_t)status.st_size, .device = status.st_dev, .inode = status.st_ino};
    return TENON_OK;
}

tenon_status tenon_map_file(const char *path, tenon_mapping *mapping, tenon_fault *fault)
{
    *mapping = (tenon_mapping){0};
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return fail_with_errno(fault, "open", path);
    const tenon_status status = map_descriptor(descriptor, path, mapping, fault);
    close(descriptor);
    return status;
}

void tenon_unmap_file(tenon_mapping *mapping)
{
    if (mapping->data)
        munmap((void *)mapping->data, mapping->bytes);
    *mapping = (tenon_mapping){0};
}

bool tenon_mapping_holds(const tenon_mapping *mapping, const void *address, uint64_t *offset)
{
    *offset = (uintptr_t)address - (uintptr_t)mapping->data;
    return *offset < mapping->bytes;
}

/* Reading one byte can map the whole huge page around it. */
void tenon_mapping_release(const tenon_mapping *mapping, uint64_t offset, uint64_t bytes)
{
    const uint64_t start = offset - offset % TENON_HUGE_PAGE_BYTES;
    const uint64_t end = tenon_min(tenon_round_up(tenon_sum(offset, bytes), TENON_HUGE_PAGE_BYTES), mapping->bytes);
    if (offset < end)
        madvise((void *)(mapping->data + start), end - start, MADV_DONTNEED);
}

bool tenon_reader_open(tenon_reader *reader, const char *path, const tenon_mapping *mapping)
{
    *reader = (tenon_reader){.path = path,
                             .descriptor = mapping->is_copy ? -1 : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    if (reader->descriptor < 0)
        return false;
    struct stat status;
    if (fstat(reader->descriptor, &status) == 0 && status.st_dev == mapping->device && status.st_ino == mapping->inode)
        return true;
    tenon_reader_close(reader);
    return false;
}

tenon_status tenon_reader_read(const tenon_reader *reader, uint64_t offset, void *to, uint64_t bytes,
                               tenon_fault *fault)
{
    for (uint64_t done = 0; done < bytes;) {
        const ssize_t count = pread(reader->descriptor, (char *)to + done, bytes - done, (off_t)(offset + done));
        if (count == 0)
            return tenon_fail(fault, TENON_ERR_IO, "leave a model's files alone while it is open",
                              "%s has become shorter since it was opened", reader->path);
        if (count < 0 && errno != EINTR)
            return fail_with_errno(fault, "read", reader->path);
        done += count > 0 ? (uint64_t)count : 0;
    }
    return TENON_OK;
}

void tenon_reader_close(const tenon_reader *reader)
{
    close(reader->descriptor);
}
