#include "model/digest.h"

#include "model/store.h"
#include "sdk/checked.h"
#include "sdk/checksum.h"
#include "sdk/os/path.h"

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

tenon_status source_note_config(tenon_source *source, tenon_fault *fault)
{
    struct store *store = store_of(source);
    const char *path = tenon_path_join(&store->arena, store->path, "config.json");
    if (!path)
        return tenon_fail_memory(fault, "a path");
    tenon_mapping file = {0};
    if (tenon_path_kind(path) == TENON_PATH_FILE) /* an adapter has none */
        TENON_TRY(tenon_map_file(path, &file, fault));
    store->config_digest = add_file(0, &file);
    tenon_unmap_file(&file);
    return TENON_OK;
}

uint64_t source_digest(const tenon_source *source)
{
    struct store *store = store_of(source);
    if (store->digest != 0)
        return store->digest;
    uint64_t digest = store->config_digest;
    for (uint64_t i = 0; i < names_count(&store->files); i++) {
        const struct stored_file *file = names_at(&store->files, i)->value;
        digest = add_file(digest, &file->mapping);
    }
    store->digest = digest;
    return digest;
}
