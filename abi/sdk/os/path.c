#include "sdk/os/path.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "sdk/bytes.h"
#include "sdk/c_strings.h"

tenon_status tenon_fail_on_path(tenon_fault *fault, const char *action, const char *path)
{
    const int number = errno;
    struct stat status;
    if (number == ENOENT && lstat(path, &status) == 0)
        return tenon_fail(fault, TENON_ERR_NOT_FOUND, "download it again, or copy the link's target too (cp -L)",
                          "%s is a link to a file that does not exist", path);
    if (number == ENOENT)
        return tenon_fail(fault, TENON_ERR_NOT_FOUND, "check the path", "%s does not exist", path);
    char room[128];
    return tenon_fail(fault, number == ENOMEM ? TENON_ERR_NO_MEMORY : TENON_ERR_IO,
                      "check the path, its permissions and the process's limits", "cannot %s %s: %s", action, path,
                      strerror_r(number, room, sizeof room));
}

enum tenon_path_kind tenon_path_kind(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return lstat(path, &status) == 0 ? TENON_PATH_OTHER : TENON_PATH_MISSING;
    if (S_ISREG(status.st_mode))
        return TENON_PATH_FILE;
    return S_ISDIR(status.st_mode) ? TENON_PATH_FOLDER : TENON_PATH_OTHER;
}

const char *tenon_path_join(tenon_arena *arena, const char *folder, const char *name)
{
    const size_t room = strlen(folder) + strlen(name) + sizeof "/";
    char *path = tenon_arena_allocate(arena, room, 1);
    if (path)
        snprintf(path, room, "%s%s%s", folder, tenon_ends_with(folder, "/") ? "" : "/", name);
    return path;
}

tenon_status tenon_path_resolve(tenon_arena *arena, const char *path, const char **resolved, tenon_fault *fault)
{
    char room[PATH_MAX];
    if (!realpath(path, room))
        return tenon_fail_on_path(fault, "follow", path);
    *resolved = tenon_arena_copy(arena, room, strlen(room));
    return *resolved ? TENON_OK : tenon_fail_memory(fault, "a path");
}

static bool collect_names(tenon_arena *arena, DIR *stream, const char *suffix, tenon_bytes *list)
{
    for (const struct dirent *entry = readdir(stream); entry; entry = readdir(stream)) {
        if (entry->d_name[0] == '.' || !tenon_ends_with(entry->d_name, suffix))
            continue;
        const char *name = tenon_arena_copy(arena, entry->d_name, strlen(entry->d_name));
        if (!name || !tenon_bytes_append(list, &name, sizeof name))
            return false;
    }
    const char *const end = NULL;
    return tenon_bytes_append(list, &end, sizeof end);
}

tenon_status tenon_list_folder(tenon_arena *arena, const char *folder, const char *suffix, const char *const **names,
                               tenon_fault *fault)
{
    DIR *stream = opendir(folder);
    if (!stream)
        return tenon_fail_on_path(fault, "list", folder);
    tenon_bytes list = {0};
    const char **sorted = NULL;
    if (collect_names(arena, stream, suffix, &list))
        sorted = tenon_arena_copy(arena, list.data, list.length);
    if (sorted)
        qsort(sorted, list.length / sizeof *sorted - 1, sizeof *sorted, tenon_compare_strings);
    tenon_bytes_free(&list);
    closedir(stream);
    *names = sorted;
    return sorted ? TENON_OK : tenon_fail_memory(fault, "the names in a folder");
}

bool tenon_is_same_file(const char *path, const char *other)
{
    struct stat first;
    struct stat second;
    return stat(path, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}
