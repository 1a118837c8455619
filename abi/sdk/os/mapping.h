/* Files that are mapped into memory. */
#ifndef TENON_SDK_OS_MAPPING_H
#define TENON_SDK_OS_MAPPING_H

#include <stdbool.h>

#include "sdk/fault.h"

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

/* Whether the file has these `count` bytes at `offset`. */
bool tenon_mapping_has_at(const tenon_mapping *mapping, uint64_t offset, const void *bytes, size_t count);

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
