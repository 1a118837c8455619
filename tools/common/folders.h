/* Looking into folders. Results are kept by the pool. */
#ifndef TENON_TOOLS_COMMON_FOLDERS_H
#define TENON_TOOLS_COMMON_FOLDERS_H

#include "common/text.h"

/* The files in and below `folder`, at most `depth` folders down, in order and relative to it. Links are followed. Names
 * that start with a dot or are not UTF-8 are left out. An object, with the files' sizes as its values. */
json_t *files_below(const char *folder, int depth, struct pool *pool);

/* `data` is NULL if the file cannot be read, or has more than `most_bytes`. */
struct text read_small_file(const char *path, size_t most_bytes, struct pool *pool);

const char *user_home(void);

#endif
