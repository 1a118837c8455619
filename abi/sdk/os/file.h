/* Files and folders. */
#ifndef TENON_SDK_OS_FILE_H
#define TENON_SDK_OS_FILE_H

#include <tenon/plugin/plugin.h>

enum tenon_path_kind { TENON_PATH_MISSING, TENON_PATH_FILE, TENON_PATH_FOLDER, TENON_PATH_OTHER };

/* Follows links. */
enum tenon_path_kind tenon_path_kind(const char *path);

typedef struct tenon_mapping {
    const unsigned char *data; /* NULL for an empty file */
    uint64_t bytes;
} tenon_mapping;

/* Maps a regular file for reading. Never blocks on a pipe. */
tenon_status tenon_map_file(const char *path, tenon_mapping *mapping, tenon_fault *fault);

/* Accepts a zeroed mapping, and leaves one. */
void tenon_unmap_file(tenon_mapping *mapping);

#endif
