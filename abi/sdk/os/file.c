#include "sdk/os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sdk/fault.h"

static tenon_status fail_with_errno(tenon_fault *fault, const char *action, const char *path)
{
    const int number = errno;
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
        return TENON_PATH_MISSING;
    if (S_ISREG(status.st_mode))
        return TENON_PATH_FILE;
    return S_ISDIR(status.st_mode) ? TENON_PATH_FOLDER : TENON_PATH_OTHER;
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
    *mapping = (tenon_mapping){.data = data, .bytes = (uint64_t)status.st_size};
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
