#include "model/formats/shards.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/damage/tolerance.h"
#include "model/formats/gguf.h"
#include "model/limits.h"
#include "sdk/c_strings.h"
#include "sdk/os/path.h"

#define DIGITS "0123456789"
#define SEPARATOR "-of-"
#define MOST_DIGITS 9

#define REMEDY_SAME_UPLOAD "download all the shards again from one place, and keep their names"

static bool parse_numbers(const char *path, const char *number, struct shard_name *name)
{
    const size_t digits = strspn(number, DIGITS);
    if (digits == 0 || digits > MOST_DIGITS || !tenon_starts_with(number + digits, SEPARATOR))
        return false;
    const char *count = number + digits + strlen(SEPARATOR);
    if (strspn(count, DIGITS) == 0)
        return false;
    *name = (struct shard_name){.path = path,
                                .number_at = (size_t)(number - path),
                                .number_digits = number[0] == '0' ? (int)digits : 1,
                                .number = strtoll(number, NULL, 10),
                                .count = strtoll(count, NULL, 10)};
    return name->number >= 1 && name->number <= name->count && (uint64_t)name->count <= MOST_SHARDS;
}

bool shard_name_parse(const char *path, struct shard_name *name)
{
    for (size_t at = strlen(path); at > 0 && path[at - 1] != '/'; at--) {
        if (path[at - 1] == '-' && parse_numbers(path, path + at, name))
            return true;
    }
    return false;
}

static const char *shard_path(tenon_arena *arena, const struct shard_name *name, int64_t number)
{
    const char *after = name->path + name->number_at + strspn(name->path + name->number_at, DIGITS);
    const size_t room = strlen(name->path) + MOST_DIGITS + 1;
    char *path = tenon_arena_allocate(arena, room, 1);
    if (path)
        snprintf(path, room, "%.*s%0*" PRId64 "%s", (int)name->number_at, name->path, name->number_digits, number,
                 after);
    return path;
}

tenon_status shards_tolerate(struct store *store, tenon_status status, const tenon_fault *fault)
{
    return status == TENON_OK ? status
                              : source_tolerate_loss(&store->source, (struct finding){"shard", NULL, 1, fault});
}

tenon_status shards_find(struct store *store, const struct shard_name *name, const char *const **paths,
                         tenon_fault *fault)
{
    tenon_arena *arena = &store->arena;
    const char **found = tenon_arena_allocate(arena, (uint64_t)name->count, sizeof *found);
    if (!found)
        return tenon_fail_memory(fault, "the paths of shards");
    for (int64_t index = 0; index < name->count; index++) {
        found[index] = shard_path(arena, name, index + 1);
        if (!found[index])
            return tenon_fail_memory(fault, "the paths of shards");
        if (tenon_path_kind(found[index]) != TENON_PATH_MISSING)
            continue;
        tenon_fault_set(fault, TENON_ERR_NOT_FOUND, "download every shard into the same folder",
                        "shard %" PRId64 " of %" PRId64 " is missing: %s does not exist", index + 1, name->count,
                        found[index]);
        TENON_TRY(shards_tolerate(store, fault->code, fault));
        found[index] = NULL;
    }
    *paths = found;
    return TENON_OK;
}

static tenon_status read_shard(struct store *store, const char *path, int64_t index, const struct gguf_split *whole,
                               tenon_fault *fault)
{
    struct gguf_split split;
    if (gguf_read(store, path, &split, fault) != TENON_OK) {
        tenon_fault_locate(fault, "shard %" PRId64 " of %" PRId64, index + 1, whole->count);
        return fault->code;
    }
    if (split.count != whole->count || split.number != index)
        return tenon_fail(fault, TENON_ERR_DAMAGED, REMEDY_SAME_UPLOAD,
                          "%s should be shard %" PRId64 " of %" PRId64 ", but has split.no %" PRId64
                          " (from 0) and split.count %" PRId64,
                          path, index + 1, whole->count, split.number, split.count);
    if (split.tensor_total >= 0 && whole->tensor_total >= 0 && split.tensor_total != whole->tensor_total)
        return tenon_fail(fault, TENON_ERR_DAMAGED, REMEDY_SAME_UPLOAD,
                          "the shards come from different models: %s counts %" PRId64
                          " tensors in all, and %s counts %" PRId64,
                          path, split.tensor_total, store->path, whole->tensor_total);
    return TENON_OK;
}

/* A link may have any name, so its target's is tried too. */
static tenon_status find_name(struct store *store, const struct gguf_split *split, struct shard_name *name,
                              tenon_fault *fault)
{
    if (shard_name_parse(store->path, name) && name->count == split->count)
        return TENON_OK;
    const char *target = NULL;
    TENON_TRY(tenon_path_resolve(&store->arena, store->path, &target, fault));
    if (shard_name_parse(target, name) && name->count == split->count)
        return TENON_OK;
    return tenon_fail(fault, TENON_ERR_NOT_FOUND,
                      "put all the shards in one folder, under their published names; they cannot be joined with cat",
                      "%s is shard %" PRIu64 " of %" PRId64 ", and the others cannot be found because its name is not "
                      "like NAME-%05" PRIu64 "-of-%05" PRId64 ".gguf",
                      store->path, (uint64_t)split->number + 1, split->count, (uint64_t)split->number + 1,
                      split->count);
}

tenon_status shards_read_gguf(struct store *store, tenon_fault *fault)
{
    struct gguf_split split;
    struct shard_name name;
    if (gguf_read(store, store->path, &split, fault) != TENON_OK) {
        if (shard_name_parse(store->path, &name) && name.count > 1)
            tenon_fault_locate(fault, "shard %" PRId64 " of %" PRId64, name.number, name.count);
        return fault->code;
    }

    /* A file that was merged from shards may still have their keys. */
    const bool is_whole = split.number <= 0 && split.tensor_total == (int64_t)names_count(&store->tensors);
    if (split.count <= 1 || is_whole)
        return TENON_OK;

    /* Starting again puts the keys and tensors in one order, whichever shard was named. */
    store_clear(store);
    const char *const *paths = NULL;
    TENON_TRY(find_name(store, &split, &name, fault));
    TENON_TRY(shards_find(store, &name, &paths, fault));
    for (int64_t index = 0; index < name.count; index++) {
        if (paths[index])
            TENON_TRY(shards_tolerate(store, read_shard(store, paths[index], index, &split, fault), fault));
    }
    if (!store->has_losses && split.tensor_total >= 0 && split.tensor_total != (int64_t)names_count(&store->tensors))
        return tenon_fail(fault, TENON_ERR_DAMAGED, REMEDY_SAME_UPLOAD,
                          "the shards of %s hold %" PRIu64 " tensors, but split.tensors.count is %" PRId64, store->path,
                          names_count(&store->tensors), split.tensor_total);
    return TENON_OK;
}
