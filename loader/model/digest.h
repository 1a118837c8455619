/* Telling one model from another by its bytes, since a fine-tune has the same headers. */
#ifndef TENON_LOADER_MODEL_DIGEST_H
#define TENON_LOADER_MODEL_DIGEST_H

#include <tenon/plugin/source.h>

/* Of the files that hold tensors, and of a folder's config.json. The first call reads them whole. Saved sequences
 * depend on how it is made. [any thread, concurrently] */
tenon_status source_digest(const tenon_source *source, uint64_t *digest, tenon_fault *fault);

#endif
