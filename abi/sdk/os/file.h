/* Files and folders. */
#ifndef TENON_SDK_OS_FILE_H
#define TENON_SDK_OS_FILE_H

#include "sdk/arena.h"
#include "sdk/bytes.h"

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

bool tenon_ends_with(const char *name, const char *suffix);

typedef struct tenon_mapping {
    const unsigned char *data; /* NULL for an empty file */
    uint64_t bytes;
} tenon_mapping;

/* Maps a regular file for reading. Never blocks on a pipe. */
tenon_status tenon_map_file(const char *path, tenon_mapping *mapping, tenon_fault *fault);

/* Accepts a zeroed mapping, and leaves one. */
void tenon_unmap_file(tenon_mapping *mapping);

/* Whether `address` lies in the mapping. If so, `*offset` says where. */
bool tenon_mapping_holds(const tenon_mapping *mapping, const void *address, uint64_t *offset);

/* Lets the pages that hold these bytes leave resident memory. They return when read. */
void tenon_mapping_release(const tenon_mapping *mapping, uint64_t offset, uint64_t bytes);

#endif
