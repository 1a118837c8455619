#include "sdk/os/library.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sdk/os/path.h"

static const char anchor = 0;

tenon_status tenon_library_symbol(const char *path, const char *name, void **symbol, tenon_fault *fault)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        const char *why = dlerror();
        return tenon_fail(fault, TENON_ERR_PLUGIN, "install the library that it needs, or a build for this system",
                          "the system cannot load it: %s", why ? why : "no reason was given");
    }
    *symbol = dlsym(library, name);
    return TENON_OK;
}

/* Asks the kernel which file `anchor` was mapped from. The result points into `line`; NULL if it cannot tell. */
static const char *mapped_file(char *line, int room)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return NULL;
    const char *path = NULL;
    while (!path && fgets(line, room, maps)) {
        line[strcspn(line, "\n")] = '\0';
        char *rest = NULL;
        const uintptr_t start = strtoull(line, &rest, 16);
        if (*rest == '-' && start <= (uintptr_t)&anchor && (uintptr_t)&anchor < strtoull(rest + 1, NULL, 16))
            path = strchr(rest, '/');
    }
    fclose(maps);
    return path;
}

tenon_status tenon_own_folder(tenon_arena *arena, const char **folder, tenon_fault *fault)
{
    /* A relative name is no use: the working directory may have changed since the library was loaded. */
    Dl_info info;
    char line[PATH_MAX + 128];
    const char *path = NULL;
    if (!dladdr(&anchor, &info) || !info.dli_fname || info.dli_fname[0] != '/' ||
        tenon_path_resolve(arena, info.dli_fname, &path, fault) != TENON_OK)
        path = mapped_file(line, sizeof line);
    if (!path)
        return tenon_fail(fault, TENON_ERR_NOT_FOUND, "load the library by its absolute path",
                          "the library cannot tell where it is");
    *folder = tenon_arena_copy(arena, path, (size_t)(strrchr(path, '/') - path));
    return *folder ? TENON_OK : tenon_fail_memory(fault, "a path");
}
