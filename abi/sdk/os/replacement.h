/* A file that takes its name only when whole. Until then it has none, so not even `kill -9` leaves anything behind;
 * where the file system cannot do that, it has a hidden one. */
#ifndef TENON_SDK_OS_REPLACEMENT_H
#define TENON_SDK_OS_REPLACEMENT_H

#include "sdk/arena.h"
#include "sdk/bytes.h"

typedef struct tenon_replacement {
    const char *target;
    const char *folder;
    char *temporary;
    int descriptor;
    bool has_name;
    uint64_t written;
} tenon_replacement;

/* Reserves `bytes`, so that a full disk shows at once. Follows a link at `path`, and keeps an earlier file's
 * permissions. After success, call tenon_replacement_close(). */
tenon_status tenon_replacement_open(tenon_replacement *file, tenon_arena *arena, const char *path, uint64_t bytes,
                                    tenon_fault *fault);

tenon_status tenon_replacement_write(tenon_replacement *file, const void *bytes, uint64_t count, tenon_fault *fault);

/* Waits for the disk, and gives the file its name. */
tenon_status tenon_replacement_commit(tenon_replacement *file, tenon_fault *fault);

/* Discards the file, unless it is committed. */
void tenon_replacement_close(tenon_replacement *file);

#endif
