#include "common/folders.h"

#include <dirent.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void add_files(json_t *files, const char *folder, const char *prefix, int depth, struct pool *pool)
{
    struct dirent **entries = NULL;
    const int count = scandir(pool_format(pool, "%s/%s", folder, prefix), &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        struct stat status;
        const char *path = pool_format(pool, "%s%s", prefix, entries[i]->d_name);
        const bool counts =
            entries[i]->d_name[0] != '.' && stat(pool_format(pool, "%s/%s", folder, path), &status) == 0;
        if (counts && S_ISREG(status.st_mode))
            json_object_set_new(files, path, json_integer(status.st_size));
        else if (counts && S_ISDIR(status.st_mode) && depth > 0)
            add_files(files, folder, pool_format(pool, "%s/", path), depth - 1, pool);
        free(entries[i]);
    }
    free(entries);
}

json_t *files_below(const char *folder, int depth, struct pool *pool)
{
    json_t *files = pool_json(pool, must_have(json_object()));
    add_files(files, folder, "", depth, pool);
    return files;
}

struct text read_small_file(const char *path, size_t most_bytes, struct pool *pool)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || (size_t)status.st_size > most_bytes)
        return (struct text){0};
    FILE *file = fopen(path, "re");
    if (!file)
        return (struct text){0};
    char *bytes = pool_allocate(pool, (size_t)status.st_size + 1, 1);
    const size_t length = fread(bytes, 1, (size_t)status.st_size, file);
    fclose(file);
    return (struct text){bytes, length};
}

const char *user_home(void)
{
    if (setting("HOME"))
        return setting("HOME");
    const struct passwd *user = getpwuid(getuid());
    return user ? user->pw_dir : "";
}
