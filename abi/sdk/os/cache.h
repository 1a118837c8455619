/* The user's cache folder, for what can be made again. Nothing here is worth a failure. */
#ifndef TENON_SDK_OS_CACHE_H
#define TENON_SDK_OS_CACHE_H

#include <stdbool.h>

#include "sdk/arena.h"

/* Makes tenon/TOPIC in $XDG_CACHE_HOME, or else in ~/.cache, and returns its path in `arena`. NULL if it cannot. */
const char *tenon_cache_folder(tenon_arena *arena, const char *topic);

/* Replaces the file as a whole, or not at all. */
void tenon_cache_store(const char *path, const void *data, size_t bytes);

/* What tenon_cache_store() left there, in `arena`. NULL if there is nothing, or it is damaged. */
const void *tenon_cache_load(tenon_arena *arena, const char *path, size_t *bytes);

/* Leaves an empty file. */
void tenon_leave_mark(const char *path);

/* A number that changes whenever the file is written or replaced. False if there is no such file. */
bool tenon_file_stamp(const char *path, uint64_t *stamp);

#endif
