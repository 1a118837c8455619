/* What the name of a GGUF file tells, by custom. */
#ifndef TENON_TOOLS_HUB_FILE_NAMES_H
#define TENON_TOOLS_HUB_FILE_NAMES_H

#include "common/pool.h"
#include "common/text.h"

const char *file_name(const char *path);
bool is_projector(const char *name);
bool is_draft(const char *name);

/* Projectors, importance matrices, drafts and later shards are GGUF files too. */
bool is_model_gguf(const char *path);

/* The last word of a GGUF file's name, which by custom is the quantisation: Q4_K_M, UD-Q4_K_XL. */
struct text label_of(const char *path);

/* The N of STEM-0000K-of-0000N.gguf; 0 if the file is not a shard. */
long shard_count(const char *path);

/* Another shard of the same model. */
const char *shard_path(const char *path, long number, struct pool *pool);

/* Without what ends the name of a GGUF file or of a shard. */
const char *name_of_file(const char *path, struct pool *pool);

#endif
