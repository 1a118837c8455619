/* What a plugin says of itself, as <tenon/plugin/plugin.h> defines it. */
#ifndef TENON_LOADER_PLUGIN_MANIFEST_H
#define TENON_LOADER_PLUGIN_MANIFEST_H

#include <stdbool.h>

#include "sdk/arena.h"
#include "sdk/fault.h"

#define KIND_ARCH "arch"
#define KIND_BACKEND "backend"

/* What a manifest lacks is NULL. */
struct manifest {
    const char *kind;
    const char *name;
    const char *version;
    const char *const *serves;
    size_t serves_count;
    int32_t priority;
    const char *toolkit;
    const char *least_driver;
    const char *targets;
};

/* Refuses a plugin that this release cannot use, with a cause that starts with "it" or "its". What could be read
 * is in `*manifest` even then, and lives in `arena`. */
tenon_status manifest_parse(tenon_arena *arena, const char *text, size_t length, struct manifest *manifest,
                            tenon_fault *fault);

/* The same for the manifest in the file at `path`. */
tenon_status manifest_read(tenon_arena *arena, const char *path, struct manifest *manifest, tenon_fault *fault);

bool manifest_is(const struct manifest *manifest, const char *kind);

/* Whether it serves the first `length` bytes of `name`. */
bool manifest_serves(const struct manifest *manifest, const char *name, size_t length);

#endif
