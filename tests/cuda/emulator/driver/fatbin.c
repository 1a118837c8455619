#include "driver/fatbin.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define FATBIN_MAGIC 0xBA55ED50U

enum { ENTRY_PTX = 1, ENTRY_MACHINE_CODE = 2 };
enum { FLAG_LZ4 = 0x2000, FLAG_ZSTD = 0x8000, FLAG_ONE_CHIP = 0x100000 };

struct header {
    uint32_t magic;
    uint16_t version;
    uint16_t header_bytes;
    uint64_t bytes;
};

struct entry_header {
    uint16_t kind;
    uint16_t version;
    uint32_t header_bytes;
    uint64_t padded_bytes;
    uint32_t compressed_bytes;
    uint32_t options;
    uint16_t minor;
    uint16_t major;
    uint32_t arch;
    uint64_t name;
    uint64_t flags;
    uint64_t reserved;
    uint64_t plain_bytes;
};

struct entry {
    struct entry_header header;
    const char *payload; /* NULL for none */
};

static bool fits(const struct entry_header *entry, uint32_t sm, bool is_tegra)
{
    if (entry->flags & FLAG_ONE_CHIP || (entry->kind == ENTRY_MACHINE_CODE && is_tegra))
        return entry->arch == sm;
    return entry->arch <= sm && (entry->kind == ENTRY_PTX || entry->arch / 10 == sm / 10);
}

static struct entry best_entry(const char *fatbin, uint16_t kind, uint32_t sm, bool is_tegra)
{
    struct header header;
    memcpy(&header, fatbin, sizeof header);
    struct entry best = {0};
    for (const char *at = fatbin + header.header_bytes, *end = at + header.bytes; at < end;) {
        struct entry_header entry;
        memcpy(&entry, at, sizeof entry);
        if (entry.kind == kind && fits(&entry, sm, is_tegra) && entry.arch > best.header.arch)
            best = (struct entry){entry, at + entry.header_bytes};
        at += entry.header_bytes + entry.padded_bytes;
    }
    return best;
}

/* With the system's libraries, which are opened only if a fatbin needs them. */
static bool decompress(const struct entry *entry, char *text)
{
    const struct entry_header *header = &entry->header;
    const bool is_zstd = header->flags & FLAG_ZSTD;
    void *library = dlopen(is_zstd ? "libzstd.so.1" : "liblz4.so.1", RTLD_NOW);
    if (!library)
        return false;
    size_t (*zstd)(void *, size_t, const void *, size_t) = dlsym(library, "ZSTD_decompress");
    int (*lz4)(const char *, char *, int, int) = dlsym(library, "LZ4_decompress_safe");
    const size_t bytes =
        is_zstd ? zstd(text, header->plain_bytes, entry->payload, header->compressed_bytes)
                : (size_t)lz4(entry->payload, text, (int)header->compressed_bytes, (int)header->plain_bytes);
    dlclose(library);
    return bytes == header->plain_bytes;
}

static CUresult extract(const struct entry *entry, struct image *image)
{
    if (!(entry->header.flags & (FLAG_LZ4 | FLAG_ZSTD))) {
        image->ptx = strndup(entry->payload, entry->header.padded_bytes);
        return image->ptx ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
    }
    image->ptx = obtain(entry->header.plain_bytes + 1);
    if (decompress(entry, image->ptx))
        return CUDA_SUCCESS;
    free(image->ptx);
    return complain(CUDA_ERROR_INVALID_IMAGE, "cannot decompress the PTX; that takes libzstd.so.1 or liblz4.so.1");
}

CUresult choose_image(const void *data, const struct gpu *gpu, struct image *image)
{
    *image = (struct image){.binary_version = gpu->sm};
    if (memcmp(data, &(uint32_t){FATBIN_MAGIC}, 4) != 0) {
        if (memcmp(data, "\177ELF", 4) == 0)
            return complain(CUDA_ERROR_NOT_SUPPORTED, "machine code alone cannot be emulated");
        image->ptx = strdup(data);
        return image->ptx ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
    }
    const struct entry code = best_entry(data, ENTRY_MACHINE_CODE, gpu->sm, gpu->is_tegra);
    if (code.payload) {
        image->is_machine_code = true;
        image->binary_version = code.header.arch;
    }
    const struct entry ptx = best_entry(data, ENTRY_PTX, image->binary_version, false);
    if (ptx.payload)
        return extract(&ptx, image);
    if (code.payload)
        return complain(CUDA_ERROR_NOT_SUPPORTED, "the fatbin has no PTX to play its code for sm_%u", code.header.arch);
    return CUDA_ERROR_NO_BINARY_FOR_GPU;
}
