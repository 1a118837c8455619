/* Model files as files: needs no plugin and no device. */
#ifndef TENON_FILES_H
#define TENON_FILES_H

#include <tenon/runtime.h>

/* Describes a GGUF file or a safetensors folder from its headers, as JSON:
 *   {"format", "architecture", "files": [...], "parameters", "bytes",
 *    "metadata": {KEY: VALUE}, "tensors": [{"name", "type", "shape", "bytes"}]}
 * Shapes are outermost first. An array of over 64 elements appears as {"count", "first": [...]}.
 * [any thread, concurrently] */
TENON_API tenon_status tenon_inspect(tenon_runtime *runtime, const char *path, tenon_text **json, tenon_error **error);

#endif
