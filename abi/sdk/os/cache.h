/* The user's cache folder, for what can be made again. Nothing here is worth a failure. */
#ifndef TENON_SDK_OS_CACHE_H
#define TENON_SDK_OS_CACHE_H

#include <stdbool.h>

#include "sdk/arena.h"

/* Makes tenon/TOPIC in $XDG_CACHE_HOME, or else in ~/.cache, and returns its path in `arena`. NULL if it cannot. */
const char *tenon_cache_folder(tenon_arena *arena, const char *topic);

/* Leaves an empty file. */
void tenon_leave_mark(const char *path);

/* A number that changes whenever the file is written or replaced. False if there is no such file. */
bool tenon_file_stamp(const char *path, uint64_t *stamp);

#endif
