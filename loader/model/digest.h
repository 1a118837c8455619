/* Telling one model from another by its bytes, since a fine-tune has the same headers. */
#ifndef TENON_LOADER_MODEL_DIGEST_H
#define TENON_LOADER_MODEL_DIGEST_H

#include <tenon/plugin/source.h>

/* Takes a folder's config.json into account, while it is the one that was read. */
tenon_status source_note_config(tenon_source *source, tenon_fault *fault);

/* Of the files that hold tensors, and of a folder's config.json. The first call reads them whole. Saved sequences
 * depend on how it is made. [any thread, concurrently] */
uint64_t source_digest(const tenon_source *source);

#endif
