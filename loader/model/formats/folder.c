#include "model/formats/folder.h"

#include <string.h>

#include "model/damage/tolerance.h"
#include "model/formats/config.h"
#include "model/formats/json_file.h"
#include "model/formats/safetensors.h"
#include "model/formats/shards.h"
#include "sdk/c_strings.h"
#include "sdk/datum.h"
#include "sdk/os/path.h"

#define SINGLE_FILE "model.safetensors"
#define ADAPTER_FILE "adapter_model.safetensors"
#define INDEX_FILE "model.safetensors.index.json"

#define REMEDY_WHOLE_FOLDER "download the model's whole folder again"

/* The first of `names` that ends in `suffix`, or NULL. */
static const char *find_ending(const char *const *names, const char *suffix)
{
    while (*names && !tenon_ends_with(*names, suffix))
        names++;
    return *names;
}

static tenon_status join(struct store *store, const char *name, const char **path, tenon_fault *fault)
{
    *path = tenon_path_join(&store->arena, store->path, name);
    return *path ? TENON_OK : tenon_fail_memory(fault, "a path");
}

tenon_status folder_holds(struct store *store, const char *name, bool *holds, tenon_fault *fault)
{
    const char *path = NULL;
    TENON_TRY(join(store, name, &path, fault));
    *holds = tenon_path_kind(path) != TENON_PATH_MISSING;
    return TENON_OK;
}

/* Only the spelling is judged: a cache's links lead out of the folder by design. */
static bool stays_inside(const char *name)
{
    return name[0] != '\0' && name[0] != '/' && strcmp(name, "..") != 0 && !tenon_starts_with(name, "../") &&
           !strstr(name, "/../") && !tenon_ends_with(name, "/..");
}

static tenon_status read_listed_file(struct store *store, const char *path, tenon_fault *fault)
{
    if (tenon_path_kind(path) == TENON_PATH_MISSING)
        return tenon_fail(fault, TENON_ERR_NOT_FOUND, "download every shard into the same folder",
                          "a shard is missing: " INDEX_FILE " lists %s, which does not exist", path);

    /* Since a shard must add a tensor, an index cannot have one file read over and over by other names. */
    const uint64_t before = names_count(&store->tensors);
    TENON_TRY(safetensors_read(store, path, fault));
    if (names_count(&store->tensors) == before)
        return tenon_fail(fault, TENON_ERR_DAMAGED, REMEDY_WHOLE_FOLDER, "the shard %s has no tensors", path);
    return TENON_OK;
}

static tenon_status read_indexed_shard(struct store *store, struct names *tried, const char *tensor,
                                       const json_t *file_name, tenon_fault *fault)
{
    const char *name = json_string_value(file_name);
    if (!name || strlen(name) != json_string_length(file_name) || !stays_inside(name))
        return tenon_fail(fault, TENON_ERR_DAMAGED, "do not trust this copy of the model; download it from its maker",
                          INDEX_FILE " in %s puts the tensor %s in \"%s\", which is no file inside the folder",
                          store->path, tensor, name ? name : "");
    const char *path = NULL;
    TENON_TRY(join(store, name, &path, fault));
    if (names_find(tried, path))
        return TENON_OK;
    if (!names_add(tried, &store->arena, path))
        return tenon_fail_memory(fault, "a path");
    return shards_tolerate(store, read_listed_file(store, path, fault), fault);
}

/* Which shard holds a tensor does not matter, so long as one does. */
static tenon_status read_weight_map(struct store *store, struct names *tried, json_t *map, tenon_fault *fault)
{
    if (json_object_size(map) == 0)
        return tenon_fail(fault, TENON_ERR_DAMAGED, REMEDY_WHOLE_FOLDER,
                          INDEX_FILE " in %s has no weight_map, or an empty one", store->path);
    for (void *entry = json_object_iter(map); entry; entry = json_object_iter_next(map, entry))
        TENON_TRY(read_indexed_shard(store, tried, json_object_iter_key(entry), json_object_iter_value(entry), fault));
    for (void *entry = json_object_iter(map); entry; entry = json_object_iter_next(map, entry)) {
        const char *name = json_object_iter_key(entry);
        if (store->has_losses || store_tensor(store, name))
            continue;
        tenon_fault_set(fault, TENON_ERR_DAMAGED, REMEDY_WHOLE_FOLDER,
                        "the tensor %s is missing from %s, where " INDEX_FILE " in %s puts it", name,
                        json_string_value(json_object_iter_value(entry)), store->path);
        TENON_TRY(source_tolerate(&store->source, (struct finding){"shard", name, 1, fault}));
    }
    return TENON_OK;
}

static tenon_status read_indexed_shards(struct store *store, tenon_fault *fault)
{
    json_t *index = NULL;
    TENON_TRY(json_file_read(store->path, INDEX_FILE, &index, fault));
    struct names tried = {0};
    const tenon_status status = read_weight_map(store, &tried, json_object_get(index, "weight_map"), fault);
    names_free(&tried);
    json_decref(index);
    return status;
}

/* Without the usual names, the folder must hold one file, or one set of numbered shards. */
static tenon_status read_unindexed(struct store *store, const char *const *names, tenon_fault *fault)
{
    int64_t count = 0;
    for (const char *const *name = names; *name; name++)
        count += tenon_ends_with(*name, ".safetensors");
    const char *first = NULL;
    TENON_TRY(join(store, find_ending(names, ".safetensors"), &first, fault));

    struct shard_name shard;
    const bool is_shard = shard_name_parse(first, &shard);
    if (count > (is_shard ? shard.count : 1))
        return tenon_fail(fault, TENON_ERR_INVALID, "download " INDEX_FILE " too, or remove the files of other models",
                          "%s has several safetensors files, but no " INDEX_FILE " to say which make up the model",
                          store->path);
    if (!is_shard)
        return safetensors_read(store, first, fault);
    const char *const *paths = NULL;
    TENON_TRY(shards_find(store, &shard, &paths, fault));
    for (int64_t index = 0; index < shard.count; index++) {
        if (paths[index])
            TENON_TRY(shards_tolerate(store, safetensors_read(store, paths[index], fault), fault));
    }
    return TENON_OK;
}

static tenon_status read_adapter(struct store *store, const char *const *names, tenon_fault *fault)
{
    const tenon_datum type = tenon_text_datum("lora", strlen("lora"));
    TENON_TRY(store_put_elements(store, "adapter.type", &type, 1, false, fault));
    if (!tenon_is_listed(names, ADAPTER_FILE))
        return read_unindexed(store, names, fault);
    const char *path = NULL;
    TENON_TRY(join(store, ADAPTER_FILE, &path, fault));
    return safetensors_read(store, path, fault);
}

static tenon_status read_weights(struct store *store, const char *const *names, tenon_fault *fault)
{
    const bool has_model = tenon_is_listed(names, SINGLE_FILE) || tenon_is_listed(names, INDEX_FILE);
    if (tenon_is_listed(names, "adapter_config.json") && !has_model)
        return read_adapter(store, names, fault);
    if (!tenon_is_listed(names, "config.json"))
        return tenon_fail(fault, TENON_ERR_NOT_FOUND, "download config.json from the same place as the weights",
                          "%s has safetensors weights, but its config.json is missing", store->path);
    TENON_TRY(config_read(store, fault));
    if (tenon_is_listed(names, SINGLE_FILE)) {
        const char *path = NULL;
        TENON_TRY(join(store, SINGLE_FILE, &path, fault));
        return safetensors_read(store, path, fault);
    }
    return tenon_is_listed(names, INDEX_FILE) ? read_indexed_shards(store, fault) : read_unindexed(store, names, fault);
}

static tenon_status explain_no_weights(const char *folder, const char *const *names, tenon_fault *fault)
{
    static const char *const other_formats[] = {".bin", ".pth", ".pt", ".ckpt", ".h5", ".msgpack", ".onnx", ".npz"};
    static const char *const unfinished[] = {".incomplete", ".part", ".partial", ".crdownload", ".aria2", ".download"};

    const char *name = find_ending(names, ".gguf");
    if (name)
        return tenon_fail(fault, TENON_ERR_INVALID, "give the path of the GGUF file itself",
                          "%s is a folder with no safetensors weights, but it holds the GGUF file %s", folder, name);
    for (size_t index = 0; index < TENON_COUNT(unfinished); index++) {
        name = find_ending(names, unfinished[index]);
        if (name)
            return tenon_fail(fault, TENON_ERR_NOT_FOUND, "finish the download",
                              "%s has no weights yet, only the unfinished download %s", folder, name);
    }
    for (size_t index = 0; index < TENON_COUNT(other_formats); index++) {
        name = find_ending(names, other_formats[index]);
        if (name)
            return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "download the model's safetensors files, or a GGUF file",
                              "%s has no safetensors weights; %s is in another format, such as a PyTorch pickle",
                              folder, name);
    }
    if (tenon_is_listed(names, "blobs") && tenon_is_listed(names, "manifests"))
        return tenon_fail(fault, TENON_ERR_INVALID, "give a model's name, which `tenon list` shows",
                          "%s is a store of many models, not a model's folder", folder);
    if (tenon_is_listed(names, "snapshots"))
        return tenon_fail(fault, TENON_ERR_INVALID, "give one of the folders in its snapshots/",
                          "%s is a repository in a Hugging Face cache, not a model's folder", folder);
    return tenon_fail(fault, TENON_ERR_NOT_FOUND, "give a GGUF file, or a folder with config.json and " SINGLE_FILE,
                      "%s has no weights: it holds no safetensors file", folder);
}

tenon_status folder_explain_no_weights(const char *folder, tenon_fault *fault)
{
    tenon_arena arena = {0};
    const char *const *names = NULL;
    tenon_status status = tenon_list_folder(&arena, folder, "", &names, fault);
    if (status == TENON_OK)
        status = explain_no_weights(folder, names, fault);
    tenon_arena_free(&arena);
    return status;
}

tenon_status folder_read(struct store *store, tenon_fault *fault)
{
    const char *const *names = NULL;
    TENON_TRY(tenon_list_folder(&store->arena, store->path, "", &names, fault));
    if (find_ending(names, ".safetensors") || tenon_is_listed(names, INDEX_FILE))
        return read_weights(store, names, fault);

    /* A vocabulary or a configuration is of use without weights. */
    const bool is_of_use = tenon_is_listed(names, "config.json") || tenon_is_listed(names, "tokenizer.json") ||
                           tenon_is_listed(names, "tokenizer.model") ||
                           tenon_is_listed(names, "tokenizer_config.json") || tenon_is_listed(names, "vocab.json");
    if (is_of_use && !find_ending(names, ".gguf"))
        return config_read(store, fault);
    return explain_no_weights(store->path, names, fault);
}
