#include "model/source.h"

#include <string.h>

#include "model/damage/tolerance.h"
#include "model/digest.h"
#include "model/formats/folder.h"
#include "model/formats/shards.h"
#include "model/origins.h"
#include "model/source_api.h"
#include "model/store.h"
#include "sdk/c_strings.h"
#include "sdk/os/memory.h"
#include "sdk/os/path.h"
#include "sdk/os/private_copy.h"

tenon_status source_create(const tenon_core *core, uint32_t format, tenon_source **source, tenon_fault *fault)
{
    *source = NULL;
    struct store *store = tenon_allocate(1, sizeof *store);
    if (!store)
        return tenon_fail_memory(fault, "a model's description");
    store->source = (tenon_source){.api = &source_api, .core = core};
    store->format = format;
    *source = &store->source;
    return TENON_OK;
}

static tenon_status keep_path(struct store *store, const char *path, size_t length, tenon_fault *fault)
{
    tenon_free(store->path);
    store->path = tenon_allocate(length + 1, 1);
    if (!store->path)
        return tenon_fail_memory(fault, "a path");
    memcpy(store->path, path, length);
    return TENON_OK;
}

/* A safetensors file with a configuration beside it stands for its folder. */
static tenon_status find_folder(struct store *store, const char *path, bool *is_folder, tenon_fault *fault)
{
    *is_folder = tenon_path_kind(path) == TENON_PATH_FOLDER;
    if (!*is_folder && tenon_ends_with(path, ".safetensors") && tenon_path_kind(path) == TENON_PATH_FILE) {
        const char *slash = strrchr(path, '/');
        TENON_TRY(keep_path(store, slash ? path : ".", slash && slash > path ? (size_t)(slash - path) : 1, fault));
        TENON_TRY(folder_holds(store, "config.json", is_folder, fault));
        if (!*is_folder)
            TENON_TRY(folder_holds(store, "adapter_config.json", is_folder, fault));
        if (*is_folder)
            return TENON_OK;
    }
    return keep_path(store, path, strlen(path), fault);
}

/* Or the user would get other weights than those that they named. */
static tenon_status check_named_file(const struct store *store, const char *path, tenon_fault *fault)
{
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    const struct named *first = names_at(&store->files, 0);
    for (uint64_t index = 0; index < names_count(&store->files); index++) {
        if (strcmp(strrchr(names_at(&store->files, index)->name, '/') + 1, name) == 0)
            return TENON_OK;
    }
    return tenon_fail(
        fault, TENON_ERR_INVALID, "give the folder, or put this file and a config.json in a folder of their own",
        "%s is no part of the model in its folder, whose weights are in %s", path, first ? first->name : "other files");
}

static tenon_status read_files(struct store *store, const char *path, tenon_fault *fault)
{
    bool is_folder = false;
    TENON_TRY(find_folder(store, path, &is_folder, fault));
    store->format = is_folder ? TENON_FORMAT_SAFETENSORS : TENON_FORMAT_GGUF;
    if (!is_folder)
        return shards_read_gguf(store, fault);
    TENON_TRY(folder_read(store, fault));
    TENON_TRY(source_note_config(&store->source, fault));
    return strcmp(store->path, path) == 0 ? TENON_OK : check_named_file(store, path, fault);
}

tenon_status source_open(const tenon_core *core, const char *path, tenon_source **source, tenon_fault *fault)
{
    return source_open_tolerantly(core, path, NULL, source, fault);
}

tenon_status source_open_tolerantly(const tenon_core *core, const char *path, const struct tolerance *tolerance,
                                    tenon_source **source, tenon_fault *fault)
{
    *source = NULL;
    if (!path || !path[0])
        return tenon_fail(fault, TENON_ERR_INVALID, "name a GGUF file or a safetensors folder",
                          "the model's path is empty");
    TENON_TRY(source_create(core, 0, source, fault));
    store_of(*source)->tolerance = tolerance;
    const tenon_status status = read_files(store_of(*source), path, fault);
    if (status != TENON_OK) {
        source_close(*source);
        *source = NULL;
    }
    return status;
}

void source_close(tenon_source *source)
{
    if (!source)
        return;
    store_clear(store_of(source));
    tenon_free(store_of(source)->path);
    tenon_free(source);
}

tenon_status source_take_copies(tenon_source *source, tenon_fault *fault)
{
    for (uint64_t index = 0; source && index < names_count(&store_of(source)->files); index++) {
        struct stored_file *file = names_at(&store_of(source)->files, index)->value;
        TENON_TRY(tenon_mapping_take_copy(&file->mapping, file->path, fault));
    }
    return TENON_OK;
}

static bool has_same_files(const struct store *store, const struct store *other)
{
    if (names_count(&store->files) != names_count(&other->files) || store->config_digest != other->config_digest)
        return false;
    for (uint64_t index = 0; index < names_count(&store->files); index++) {
        const struct stored_file *file = names_at(&store->files, index)->value;
        const struct stored_file *twin = names_at(&other->files, index)->value;
        if (file->mapping.device != twin->mapping.device || file->mapping.inode != twin->mapping.inode)
            return false;
    }
    return true;
}

tenon_status source_open_again(const tenon_source *model, tenon_source **source, tenon_fault *fault)
{
    TENON_TRY(source_open(NULL, source_path(model), source, fault));
    if (has_same_files(store_of(model), store_of(*source)))
        return TENON_OK;
    source_close(*source);
    *source = NULL;
    return tenon_fail(fault, TENON_ERR_IO, "open the model again", "%s was replaced while it was being opened",
                      source_path(model));
}

const char *source_path(const tenon_source *source)
{
    return store_of(source)->path ? store_of(source)->path : "the model";
}

tenon_status source_check(const tenon_source *source, tenon_fault *fault)
{
    const tenon_fault *failure = &store_of(source)->failure;
    if (failure->code == TENON_OK)
        return TENON_OK;
    *fault = *failure;
    origin_explain(source, fault);
    return failure->code;
}

tenon_status source_blame(const tenon_source *source, tenon_status status, tenon_fault *fault)
{
    if (status != TENON_OK)
        tenon_fault_locate(fault, "%s", source_path(source));
    return status;
}

void source_clear_failure(tenon_source *source)
{
    store_of(source)->failure.code = TENON_OK;
}

tenon_status source_share_keys(tenon_source *source, const tenon_source *from, tenon_fault *fault)
{
    const struct names *keys = &store_of(from)->keys;
    for (uint64_t index = 0; index < names_count(keys); index++)
        TENON_TRY(store_put_value(store_of(source), names_at(keys, index)->name, names_at(keys, index)->value, fault));
    return TENON_OK;
}

bool source_has_tensor(const tenon_source *source, const char *name)
{
    return store_tensor(store_of(source), name) != NULL;
}

void source_release_pages(const tenon_source *source, const void *start, uint64_t bytes)
{
    uint64_t offset = 0;
    const struct stored_file *file = store_file_holding(store_of(source), start, &offset);
    if (file)
        tenon_mapping_release(&file->mapping, offset, bytes);
}

bool source_open_reader(const tenon_source *source, const void *address, tenon_reader *reader, uint64_t *offset)
{
    const struct stored_file *file = store_file_holding(store_of(source), address, offset);
    return file && tenon_reader_open(reader, file->path, &file->mapping);
}

const char *source_file_at(const tenon_source *source, uint64_t index)
{
    const struct named *named = names_at(&store_of(source)->files, index);
    return named ? named->name : NULL;
}

const char *source_key_at(const tenon_source *source, uint64_t index, bool *is_array)
{
    const struct named *named = names_at(&store_of(source)->keys, index);
    const struct value *value = named ? named->value : NULL;
    *is_array = value && value->is_array;
    return named ? named->name : NULL;
}

bool source_summarize_tensor(const tenon_source *source, const char *name, struct tensor_summary *summary)
{
    const struct stored_tensor *stored = store_tensor(store_of(source), name);
    if (!stored)
        return false;
    const tenon_type *type = stored->tensor.type;
    summary->shape = stored->tensor.shape;
    summary->type_name = type ? type->name : stored->type_name;
    summary->bytes = stored_tensor_bytes(stored);
    return true;
}
