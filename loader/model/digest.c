#include "model/digest.h"

#include "model/store.h"
#include "sdk/checked.h"
#include "sdk/checksum.h"

/* Each piece seeds the next. Its pages are released behind it, so that resident memory stays within the plan. */
#define PIECE_BYTES (UINT64_C(8) << 20)

static uint64_t add_file(uint64_t digest, const tenon_mapping *file)
{
    for (uint64_t offset = 0; offset < file->bytes; offset += PIECE_BYTES) {
        const uint64_t bytes = tenon_min(PIECE_BYTES, file->bytes - offset);
        digest = tenon_checksum(file->data + offset, bytes, digest);
        tenon_mapping_release(file, offset, bytes);
    }
    return digest;
}

static tenon_status add_config(const char *folder, uint64_t *digest, tenon_fault *fault)
{
    tenon_arena arena = {0};
    tenon_mapping file = {0};
    const char *path = tenon_path_join(&arena, folder, "config.json");
    const tenon_status status = path ? tenon_map_file(path, &file, fault) : tenon_fail_memory(fault, "a path");
    *digest = add_file(*digest, &file);
    tenon_unmap_file(&file);
    tenon_arena_free(&arena);
    return status;
}

tenon_status source_digest(const tenon_source *source, uint64_t *digest, tenon_fault *fault)
{
    struct store *store = store_of(source);
    *digest = store->digest;
    if (*digest != 0)
        return TENON_OK;
    if (store->format != TENON_FORMAT_GGUF)
        TENON_TRY(add_config(store->path, digest, fault));
    for (uint64_t i = 0; i < names_count(&store->files); i++) {
        const struct stored_file *file = names_at(&store->files, i)->value;
        *digest = add_file(*digest, &file->mapping);
    }
    store->digest = *digest;
    return TENON_OK;
}
