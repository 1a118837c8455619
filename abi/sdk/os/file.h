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
    uint64_t device, inode;
    bool is_copy; /* of that file as it once was */
} tenon_mapping;

/* Maps a regular file for reading. Never blocks on a pipe. */
tenon_status tenon_map_file(const char *path, tenon_mapping *mapping, tenon_fault *fault);

/* Accepts a zeroed mapping, and leaves one. */
void tenon_unmap_file(tenon_mapping *mapping);

/* Whether `address` lies in the mapping. If so, `*offset` says where. */
bool tenon_mapping_holds(const tenon_mapping *mapping, const void *address, uint64_t *offset);

/* Lets the pages that hold these bytes leave resident memory, with those that the system may have mapped along with
 * them. They return when read. */
void tenon_mapping_release(const tenon_mapping *mapping, uint64_t offset, uint64_t bytes);

/* For reading a mapped file without making its pages resident. */
typedef struct tenon_reader {
    const char *path;
    int descriptor;
} tenon_reader;

/* Keeps `path`. False if that cannot be opened, or no longer names the mapping's file. */
bool tenon_reader_open(tenon_reader *reader, const char *path, const tenon_mapping *mapping);

tenon_status tenon_reader_read(const tenon_reader *reader, uint64_t offset, void *to, uint64_t bytes,
                               tenon_fault *fault);
void tenon_reader_close(const tenon_reader *reader);

#endif
