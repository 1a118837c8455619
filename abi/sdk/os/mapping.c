#include "sdk/os/mapping.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sdk/checked.h"
#include "sdk/os/pages.h"
#include "sdk/os/path.h"

static tenon_status map_descriptor(int descriptor, const char *path, tenon_mapping *mapping, tenon_fault *fault)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return tenon_fail_on_path(fault, "examine", path);
    if (!S_ISREG(status.st_mode))
        return tenon_fail(fault, TENON_ERR_INVALID, "give a regular file", "%s is a folder, a pipe or a device", path);
    if (status.st_size == 0)
        return TENON_OK;
    void *data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (data == MAP_FAILED)
        return tenon_fail_on_path(fault, "map", path);
    *mapping = (tenon_mapping){
        .data = data, .bytes = (uint64_t)status.st_size, .device = status.st_dev, .inode = status.st_ino};
    return TENON_OK;
}

tenon_status tenon_map_file(const char *path, tenon_mapping *mapping, tenon_fault *fault)
{
    *mapping = (tenon_mapping){0};
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return tenon_fail_on_path(fault, "open", path);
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

bool tenon_mapping_has_at(const tenon_mapping *mapping, uint64_t offset, const void *bytes, size_t count)
{
    return mapping->data && tenon_sum(offset, count) <= mapping->bytes &&
           memcmp(mapping->data + offset, bytes, count) == 0;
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
            return tenon_fail_on_path(fault, "read", reader->path);
        done += count > 0 ? (uint64_t)count : 0;
    }
    return TENON_OK;
}

void tenon_reader_close(const tenon_reader *reader)
{
    close(reader->descriptor);
}
