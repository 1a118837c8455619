#include "plugin/search.h"

#include <stdlib.h>
#include <string.h>

#include "sdk/os/library.h"
#include "sdk/os/memory.h"
#include "sdk/os/path.h"

#define MOST_PLUGINS 1024

#define PATH_VARIABLE "TENON_PLUGIN_PATH"
#define ORIGIN_HOST "host"
#define ORIGIN_USER "user"
#define ORIGIN_LIBRARY "library"

struct search {
    struct registry *registry;
    tenon_arena *arena;
    tenon_fault *fault;
    struct folder **next_folder;
    struct plugin **next_plugin;
    uint32_t plugin_count;
};

static tenon_status keep(struct search *search, const char *text, const char **copy)
{
    *copy = text ? tenon_arena_copy(search->arena, text, strlen(text)) : NULL;
    return *copy || !text ? TENON_OK : tenon_fail_memory(search->fault, "the list of plugins");
}

static const struct plugin *find_namesake(const struct registry *registry, const struct manifest *manifest)
{
    const struct plugin *last = NULL;
    for (const struct plugin *other = registry->plugins; other; other = other->next) {
        if (!other->cause && manifest_is(&other->manifest, manifest->kind) &&
            strcmp(other->manifest.name, manifest->name) == 0)
            last = other;
    }
    return last;
}

static tenon_status add_plugin(struct search *search, const char *folder, const char *name)
{
    struct plugin *plugin = tenon_arena_allocate(search->arena, 1, sizeof *plugin);
    const char *path = tenon_path_join(search->arena, folder, name);
    if (!plugin || !path)
        return tenon_fail_memory(search->fault, "the list of plugins");
    plugin->path = path;

    tenon_fault *why = search->fault;
    const tenon_status status = manifest_read(search->arena, path, &plugin->manifest, why);
    if (status == TENON_ERR_NO_MEMORY)
        return status;
    if (status == TENON_OK) {
        plugin->namesake = find_namesake(search->registry, &plugin->manifest);
    } else {
        TENON_TRY(keep(search, why->cause, &plugin->cause));
        TENON_TRY(keep(search, why->remedy, &plugin->remedy));
    }
    *search->next_plugin = plugin;
    search->next_plugin = &plugin->next;
    search->plugin_count++;
    return TENON_OK;
}

static tenon_status record_folder(struct search *search, const char *path, const char *origin, const char *reason)
{
    struct folder *folder = tenon_arena_allocate(search->arena, 1, sizeof *folder);
    if (!folder)
        return tenon_fail_memory(search->fault, "the list of plugins");
    folder->origin = origin;
    TENON_TRY(keep(search, path, &folder->path));
    TENON_TRY(keep(search, reason, &folder->reason));
    *search->next_folder = folder;
    search->next_folder = &folder->next;
    return TENON_OK;
}

static bool was_searched(const struct registry *registry, const char *path)
{
    for (const struct folder *folder = registry->folders; folder; folder = folder->next) {
        if (!folder->reason && strcmp(folder->path, path) == 0)
            return true;
    }
    return false;
}

/* A folder that is there but cannot be searched is worth a notice. */
static tenon_status pass_over(struct search *search, const char *path, const char *origin, const char *reason)
{
    tenon_notice(search->registry->core, "not searching %s (%s) for plugins: %s", path, origin, reason);
    return record_folder(search, path, origin, reason);
}

static tenon_status search_folder(struct search *search, const char *given, const char *origin)
{
    if (!given[0])
        return record_folder(search, given, origin, "it is empty, and the working directory is never searched");
    if (given[0] != '/' && strcmp(origin, ORIGIN_HOST) != 0)
        return pass_over(search, given, origin, "it is relative, and the working directory is never searched");

    const char *path = NULL;
    const char *const *names = NULL;
    tenon_status status = tenon_path_resolve(search->arena, given, &path, search->fault);
    if (status == TENON_OK)
        status = tenon_list_folder(search->arena, path, ".so", &names, search->fault);
    if (status == TENON_ERR_NO_MEMORY)
        return status;
    if (status == TENON_ERR_NOT_FOUND)
        return record_folder(search, given, origin, "it does not exist");
    if (status != TENON_OK)
        return pass_over(search, given, origin, search->fault->cause);
    if (was_searched(search->registry, path))
        return record_folder(search, given, origin, "it was searched already");

    uint64_t count = 0;
    while (names[count])
        count++;
    if (search->plugin_count + count > MOST_PLUGINS)
        return pass_over(search, given, origin, "its libraries would take the search beyond the limit of 1024");
    for (; *names; names++)
        TENON_TRY(add_plugin(search, path, *names));
    return record_folder(search, path, origin, NULL);
}

static tenon_status search_under(struct search *search, const char *parent, const char *child, const char *origin)
{
    const char *path = tenon_path_join(search->arena, parent, child);
    return path ? search_folder(search, path, origin) : tenon_fail_memory(search->fault, "a path");
}

static tenon_status search_path_variable(struct search *search)
{
    const char *variable = secure_getenv(PATH_VARIABLE);
    if (!variable || !variable[0])
        return TENON_OK;
    char *entries = tenon_arena_copy(search->arena, variable, strlen(variable));
    if (!entries)
        return tenon_fail_memory(search->fault, PATH_VARIABLE);
    while (entries)
        TENON_TRY(search_folder(search, strsep(&entries, ":"), PATH_VARIABLE));
    return TENON_OK;
}

static tenon_status search_user_folder(struct search *search)
{
    const char *data = secure_getenv("XDG_DATA_HOME");
    if (data && data[0]) {
        TENON_TRY(search_under(search, data, "tenon/plugins", ORIGIN_USER));
        if (data[0] == '/')
            return TENON_OK;
    }
    const char *home = secure_getenv("HOME");
    return home && home[0] ? search_under(search, home, ".local/share/tenon/plugins", ORIGIN_USER) : TENON_OK;
}

static tenon_status search_beside_library(struct search *search)
{
    const char *folder = NULL;
    const tenon_status status = tenon_own_folder(search->arena, &folder, search->fault);
    if (status == TENON_OK)
        return search_under(search, folder, "tenon", ORIGIN_LIBRARY);
    return status == TENON_ERR_NO_MEMORY ? status : pass_over(search, "tenon", ORIGIN_LIBRARY, search->fault->cause);
}

static tenon_status search_everywhere(struct search *search, const char *const *folders, uint32_t folder_count)
{
    for (uint32_t index = 0; index < folder_count; index++) {
        if (!folders || !folders[index])
            return tenon_fail(search->fault, TENON_ERR_INVALID, "give as many paths as plugin_folder_count says",
                              "plugin folder %u of %u is NULL", index + 1, folder_count);
        TENON_TRY(search_folder(search, folders[index], ORIGIN_HOST));
    }
    TENON_TRY(search_path_variable(search));
    TENON_TRY(search_user_folder(search));
    return search_beside_library(search);
}

tenon_status registry_create(const tenon_core *core, const char *const *folders, uint32_t folder_count,
                             struct registry **registry, tenon_fault *fault)
{
    *registry = NULL;
    struct registry *made = tenon_allocate(1, sizeof *made);
    if (!made)
        return tenon_fail_memory(fault, "the list of plugins");
    made->core = core;
    struct search search = {.registry = made,
                            .arena = &made->arena,
                            .fault = fault,
                            .next_folder = &made->folders,
                            .next_plugin = &made->plugins};
    const tenon_status status = search_everywhere(&search, folders, folder_count);
    if (status == TENON_OK)
        *registry = made;
    else
        registry_free(made);
    return status;
}

void registry_free(struct registry *registry)
{
    if (!registry)
        return;
    tenon_arena_free(&registry->arena);
    tenon_free(registry);
}

static void describe_plugin(const struct plugin *plugin, tenon_bytes *text)
{
    tenon_bytes_print(text, "%s (", strrchr(plugin->path, '/') + 1);
    if (plugin->cause)
        tenon_bytes_print(text, "skipped: %s", plugin->cause);
    for (size_t index = 0; index < plugin->manifest.serves_count && !plugin->cause; index++)
        tenon_bytes_print(text, "%s%s", index > 0 ? ", " : "", plugin->manifest.serves[index]);
    tenon_bytes_append_string(text, ")");
}

void search_describe(const struct registry *registry, const char *kind, tenon_bytes *text)
{
    tenon_bytes_append_string(text, "\nfolders searched: ");
    for (const struct folder *folder = registry->folders; folder; folder = folder->next) {
        tenon_bytes_append_string(text, folder->path[0] ? folder->path : "\"\"");
        if (folder->reason)
            tenon_bytes_print(text, " (%s)", folder->reason);
        tenon_bytes_append_string(text, folder->next ? ", " : "");
    }

    tenon_bytes_append_string(text, "\nplugins found: ");
    const size_t start = text->length;
    for (const struct plugin *plugin = registry->plugins; plugin; plugin = plugin->next) {
        if (plugin->manifest.kind && !manifest_is(&plugin->manifest, kind))
            continue;
        tenon_bytes_append_string(text, text->length > start ? ", " : "");
        describe_plugin(plugin, text);
    }
    if (text->length == start)
        tenon_bytes_append_string(text, "none of this kind");
}
