/* Writing GGUF files, in llama.cpp's dialect (docs/converting.md). */
#ifndef TENON_CONVERT_H
#define TENON_CONVERT_H

#include <tenon/model.h>

/* Gives a type to the matrices whose names hold a match of `pattern`, a PCRE2 expression. This struct never grows. */
typedef struct tenon_type_override {
    const char *pattern;
    const char *type;
} tenon_type_override;

enum {
    TENON_CONVERT_PURE = 1 << 0,       /* every matrix gets the mix's main type */
    TENON_CONVERT_DRY_RUN = 1 << 1,    /* report from the model's headers alone, and write nothing */
    TENON_CONVERT_ALLOW_ZEROS = 1 << 2 /* as `allow_zeros` in tenon_model_options */
};

typedef struct tenon_convert_options {
    uint32_t size;
    uint32_t flags;   /* TENON_CONVERT_* */
    uint32_t threads; /* 0: as many as affinity and the cgroup quota allow; at most 1,024. The result is the same */

    uint32_t override_count;
    const tenon_type_override *overrides; /* the first that matches counts */
    const char *output_type;              /* of the output matrix, or of the token table if it serves as that */
    const char *embedding_type;           /* of the token table */

    const char *importance; /* the path of an importance matrix, in either of llama-imatrix's formats */

    const tenon_adapter *adapters; /* to merge into the weights */
    uint32_t adapter_count;
    uint32_t reserved;

    /* Told, on the calling thread, how much of the file is written. A non-zero result cancels. */
    int32_t (*progress)(void *user, uint64_t done_bytes, uint64_t total_bytes);
    void *progress_user;
} tenon_convert_options;

/* Writes the model at `path`, a safetensors folder or a GGUF file of any dialect, to the one file `output`. It needs
 * the architecture's plugin. `type` is a mix such as "F16" or "Q4_K_M"; with NULL each matrix keeps its type.
 *
 * `output` appears only when whole, and may be the input's only file. After a failure, or if the process dies, an
 * earlier file of that name is intact. Weights that are NaN, infinite or never written are TENON_ERR_DAMAGED.
 *
 * `options` may be NULL. Unless `json` is NULL it gets a report, with shapes outermost first:
 *   {"output", "architecture", "type", "parameters", "bytes", "left_out": [NAME],
 *    "tensors": [{"name", "shape", "from", "type", "bytes"}]}
 * [any thread, concurrently] */
TENON_API tenon_status tenon_convert(tenon_runtime *runtime, const char *path, const char *output, const char *type,
                                     const tenon_convert_options *options, tenon_text **json, tenon_error **error);

/* The same, but `type` is required. A GGUF file keeps its dialect unless there are adapters, and so needs no plugin.
 * [any thread, concurrently] */
TENON_API tenon_status tenon_quantize(tenon_runtime *runtime, const char *path, const char *output, const char *type,
                                      const tenon_convert_options *options, tenon_text **json, tenon_error **error);

#endif
