/* Streaming a header and its tensors into a file. */
#ifndef TENON_CORE_FILES_WRITE_WRITER_H
#define TENON_CORE_FILES_WRITE_WRITER_H

#include <tenon/convert.h>

#include "files/write/header.h"

struct gguf_contents {
    const tenon_source *source;
    const tenon_bytes *header;
    const struct names *tensors;
};

uint64_t gguf_bytes(const struct gguf_contents *contents);

/* Refuses damaged weights. Of `options` it takes the threads and the progress. */
tenon_status gguf_write(const struct gguf_contents *contents, const char *path, const tenon_convert_options *options,
                        tenon_fault *fault);

#endif
