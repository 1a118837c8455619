/* Model files as files: what is in them, and what is wrong with them. */
#ifndef TENON_FILES_H
#define TENON_FILES_H

#include <tenon/runtime.h>

/* Describes a GGUF file or a safetensors folder from its headers, as JSON:
 *   {"format", "kind", "architecture", "plugin", "files": [...], "parameters", "bytes", "context", "template",
 *    "capabilities": [...], "metadata": {KEY: VALUE}, "tensors": [{"name", "type", "shape", "bytes"}]}
 * Shapes are outermost first. An array of over 64 elements appears as {"count", "first": [...]}.
 * "kind" is "model", "adapter", "projector", "imatrix", "control_vector" or "vocabulary". The capabilities are among
 * "completion", "embedding", "chat", "tools", "thinking", "vision", "audio" and "draft". What is unknown is null, as is
 * "plugin" if none serves the architecture: nothing else depends on one, and no plugin's code runs.
 * [any thread, concurrently] */
TENON_API tenon_status tenon_inspect(tenon_runtime *runtime, const char *path, tenon_text **json, tenon_error **error);

typedef struct tenon_check_options {
    uint32_t size;
    uint32_t allow_zeros; /* as in tenon_model_options */

    /* Told how much of the weights has been read. A non-zero result cancels. Not kept. */
    int32_t (*progress)(void *user, uint64_t done_bytes, uint64_t total_bytes);
    void *progress_user;
} tenon_check_options;

/* Reads every byte of a model, in a few MiB of memory beyond its headers, and reports all that is wrong as JSON:
 *   {"sound", "bytes", "faults": [{"kind", "tensor", "count", "cause", "remedy"}], "warnings": [the same]}
 * "sound" means that there is no fault, and so that the model loads. docs/files.md lists the kinds, and what each
 * counts. `options` may be NULL.
 *
 * Returns TENON_OK whatever it finds, or
 *   TENON_ERR_NOT_FOUND, TENON_ERR_IO  `path` does not exist, or cannot be read.
 *   TENON_ERR_CANCELLED                `progress` asked for it; there is no report.
 * [any thread, concurrently] */
TENON_API tenon_status tenon_check(tenon_runtime *runtime, const char *path, const tenon_check_options *options,
                                   tenon_text **json, tenon_error **error);

#endif
