#include "plugin/manifest.h"

#include <stdlib.h>
#include <string.h>

#include "plugin/elf_note.h"

#define MOST_MANIFEST_BYTES 65536
#define MOST_DIGITS 9

#define REMEDY_REBUILD "build it with tenon_add_arch() or tenon_add_backend()"

/* The values that need more than a copy. */
struct fields {
    const char *abi;
    const char *priority;
    char *serves;
};

static void read_line(char *line, struct manifest *manifest, struct fields *fields)
{
    const char *key = strsep(&line, "=");
    if (!line || !line[0])
        return;
    if (strcmp(key, "kind") == 0)
        manifest->kind = line;
    else if (strcmp(key, "name") == 0)
        manifest->name = line;
    else if (strcmp(key, "version") == 0)
        manifest->version = line;
    else if (strcmp(key, "toolkit") == 0)
        manifest->toolkit = line;
    else if (strcmp(key, "least_driver") == 0)
        manifest->least_driver = line;
    else if (strcmp(key, "targets") == 0)
        manifest->targets = line;
    else if (strcmp(key, "abi") == 0)
        fields->abi = line;
    else if (strcmp(key, "priority") == 0)
        fields->priority = line;
    else if (strcmp(key, "serves") == 0)
        fields->serves = line;
}

static tenon_status split_serves(tenon_arena *arena, char *list, struct manifest *manifest, tenon_fault *fault)
{
    const char **serves = tenon_arena_allocate(arena, list ? strlen(list) / 2 + 1 : 0, sizeof *serves);
    if (!serves)
        return tenon_fail_memory(fault, "a plugin's manifest");
    manifest->serves = serves;
    while (list) {
        const char *name = strsep(&list, ",");
        if (name[0])
            serves[manifest->serves_count++] = name;
    }
    return TENON_OK;
}

/* Reads digits that are followed by `end`, and returns what comes after that; NULL if there are none such. */
static const char *read_number(const char *text, char end, int32_t *number)
{
    const size_t digits = strspn(text, "0123456789");
    if (digits == 0 || digits > MOST_DIGITS || text[digits] != end)
        return NULL;
    *number = (int32_t)strtol(text, NULL, 10);
    return text + digits + 1;
}

static tenon_status check_abi(const char *range, tenon_fault *fault)
{
    int32_t least = 0;
    int32_t built = 0;
    const char *second = read_number(range, '-', &least);
    if (!second || !read_number(second, '\0', &built) || least > built)
        return tenon_fail(fault, TENON_ERR_PLUGIN, REMEDY_REBUILD, "its manifest has abi=%s, which is not LEAST-BUILT",
                          range);
    if (least > TENON_ABI_REVISION)
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "upgrade tenon, or install an older build of the plugin",
                          "it is too new: it needs ABI revision %d, and this library has revision %d", least,
                          TENON_ABI_REVISION);
    return TENON_OK;
}

static tenon_status read_priority(const char *text, struct manifest *manifest, tenon_fault *fault)
{
    const bool is_negative = text[0] == '-';
    if (!read_number(text + is_negative, '\0', &manifest->priority))
        return tenon_fail(fault, TENON_ERR_PLUGIN, REMEDY_REBUILD,
                          "its manifest has priority=%s, which is not an integer", text);
    if (is_negative)
        manifest->priority = -manifest->priority;
    return TENON_OK;
}

tenon_status manifest_parse(tenon_arena *arena, const char *text, size_t length, struct manifest *manifest,
                            tenon_fault *fault)
{
    *manifest = (struct manifest){0};
    if (length > MOST_MANIFEST_BYTES)
        return tenon_fail(fault, TENON_ERR_LIMIT, REMEDY_REBUILD, "its manifest has %zu bytes, and the limit is %d",
                          length, MOST_MANIFEST_BYTES);
    char *lines = tenon_arena_copy(arena, text, length);
    if (!lines)
        return tenon_fail_memory(fault, "a plugin's manifest");
    struct fields fields = {.priority = "0"};
    while (lines)
        read_line(strsep(&lines, "\n"), manifest, &fields);
    TENON_TRY(split_serves(arena, fields.serves, manifest, fault));

    /* The ABI comes first, since a later one may change what the rest has to be. */
    if (fields.abi)
        TENON_TRY(check_abi(fields.abi, fault));
    if (!fields.abi || !manifest->kind || !manifest->name || manifest->serves_count == 0)
        return tenon_fail(fault, TENON_ERR_PLUGIN, REMEDY_REBUILD, "its manifest lacks kind, name, abi or serves");
    if (!manifest_is(manifest, KIND_ARCH) && !manifest_is(manifest, KIND_BACKEND))
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "upgrade tenon",
                          "it is of the kind %s, which this release does not know", manifest->kind);
    return read_priority(fields.priority, manifest, fault);
}

tenon_status manifest_read(tenon_arena *arena, const char *path, struct manifest *manifest, tenon_fault *fault)
{
    *manifest = (struct manifest){0};
    tenon_mapping file;
    TENON_TRY(tenon_map_file(path, &file, fault));
    struct elf_note note;
    tenon_status status = elf_find_manifest(&file, &note, fault);
    if (note.text) {
        /* What is wrong with the file matters more than what is wrong with its manifest. */
        tenon_fault flaw;
        const tenon_status parsed = manifest_parse(arena, note.text, note.length, manifest, &flaw);
        if (parsed == TENON_ERR_NO_MEMORY || (parsed != TENON_OK && status == TENON_OK)) {
            *fault = flaw;
            status = parsed;
        }
    }
    tenon_unmap_file(&file);
    return status;
}

bool manifest_is(const struct manifest *manifest, const char *kind)
{
    return manifest->kind && strcmp(manifest->kind, kind) == 0;
}

bool manifest_serves(const struct manifest *manifest, const char *name, size_t length)
{
    for (size_t index = 0; index < manifest->serves_count; index++) {
        if (strlen(manifest->serves[index]) == length && memcmp(manifest->serves[index], name, length) == 0)
            return true;
    }
    return false;
}
