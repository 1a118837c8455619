/* Paths and folders. */
#ifndef TENON_SDK_OS_PATH_H
#define TENON_SDK_OS_PATH_H

#include <stdbool.h>

#include "sdk/arena.h"
#include "sdk/fault.h"

enum tenon_path_kind { TENON_PATH_MISSING, TENON_PATH_FILE, TENON_PATH_FOLDER, TENON_PATH_OTHER };

/* Follows links. One that leads nowhere is TENON_PATH_OTHER, so that opening it says what is wrong. */
enum tenon_path_kind tenon_path_kind(const char *path);

/* FOLDER/NAME in `arena`, or NULL. */
const char *tenon_path_join(tenon_arena *arena, const char *folder, const char *name);

/* The absolute path without links, in `arena`. */
tenon_status tenon_path_resolve(tenon_arena *arena, const char *path, const char **resolved, tenon_fault *fault);

/* The names in a folder that end in `suffix` and don't start with a dot, in `arena`, sorted by their bytes.
 * NULL follows the last. */
tenon_status tenon_list_folder(tenon_arena *arena, const char *folder, const char *suffix, const char *const **names,
                               tenon_fault *fault);

/* Whether both paths lead to one file. */
bool tenon_is_same_file(const char *path, const char *other);

/* The failure that errno tells of. `action` completes "cannot". */
tenon_status tenon_fail_on_path(tenon_fault *fault, const char *action, const char *path);

#endif
