/* A sanitizer cannot see a read beyond the end of a mapping, so the linker puts copies on the heap in their place.
 * With no inode, a copy is never mistaken for its file. */
#include <stdlib.h>
#include <string.h>

#include "fuzz/harness.h"
#include "sdk/c_strings.h"
#include "sdk/os/mapping.h"

/* As F32, F16, BF16 or a block's scale it is a small number. */
#define HARMLESS_BYTE 0x2C

static size_t padding;

void pad_files(size_t bytes)
{
    padding = bytes;
}

// NOLINTBEGIN(bugprone-reserved-identifier)
tenon_status __real_tenon_map_file(const char *path, tenon_mapping *mapping, tenon_fault *fault);
tenon_status __wrap_tenon_map_file(const char *path, tenon_mapping *mapping, tenon_fault *fault);
void __real_tenon_unmap_file(tenon_mapping *mapping);
void __wrap_tenon_unmap_file(tenon_mapping *mapping);
void __wrap_tenon_mapping_release(const tenon_mapping *mapping, uint64_t offset, uint64_t bytes);

tenon_status __wrap_tenon_map_file(const char *path, tenon_mapping *mapping, tenon_fault *fault)
{
    tenon_mapping file;
    *mapping = (tenon_mapping){0};
    TENON_TRY(__real_tenon_map_file(path, &file, fault));
    if (file.bytes == 0)
        return TENON_OK;
    const size_t added = tenon_ends_with(path, ".json") ? 0 : padding;
    unsigned char *copy = malloc(file.bytes + added);
    require(copy != NULL, "there is memory for a file");
    memcpy(copy, file.data, file.bytes);
    memset(copy + file.bytes, HARMLESS_BYTE, added);
    *mapping = (tenon_mapping){.data = copy, .bytes = file.bytes + added};
    __real_tenon_unmap_file(&file);
    return TENON_OK;
}

void __wrap_tenon_unmap_file(tenon_mapping *mapping)
{
    free((void *)mapping->data);
    *mapping = (tenon_mapping){0};
}

void __wrap_tenon_mapping_release(const tenon_mapping *mapping, uint64_t offset, uint64_t bytes)
{
    require(bytes == 0 || offset < mapping->bytes, "pages are released within their file");
}
// NOLINTEND(bugprone-reserved-identifier)
