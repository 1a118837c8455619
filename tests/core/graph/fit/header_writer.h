/* Writing GGUF files of any size that are a hole after their header. */
#ifndef TENON_TESTS_CORE_GRAPH_FIT_HEADER_WRITER_H
#define TENON_TESTS_CORE_GRAPH_FIT_HEADER_WRITER_H

#include "support/gguf_writer.h"

/* A zeroed one is empty and ready. */
struct header {
    struct gguf_writer writer;
    uint64_t data_bytes;
};

/* Adds the tensor NAME.weight. */
void declare(struct header *header, const char *name, const char *type_name, tenon_shape shape);

/* Writes a scratch file, and returns its path. */
const char *save_header(struct header *header, const char *relative);

#endif
