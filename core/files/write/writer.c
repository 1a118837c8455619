#include "files/write/writer.h"

#include "model/damage/damage.h"
#include "model/rows.h"
#include "sdk/checked.h"
#include "sdk/os/replacement.h"
#include "sdk/os/system.h"
#include "sdk/shape.h"
#include "sdk/tensor.h"

/* What each thread makes between two writes, and so between two chances to cancel. */
#define THREAD_WEIGHTS (UINT64_C(4) << 20)
#define MOST_CHUNK_WEIGHTS (UINT64_C(64) << 20)

struct writer {
    const tenon_source *source;
    const tenon_convert_options *options;
    uint32_t threads;
    tenon_replacement file;
    tenon_bytes chunk;
    uint64_t total_bytes;
};

uint64_t gguf_bytes(const struct gguf_contents *contents)
{
    uint64_t bytes = contents->header->length;
    for (uint64_t index = 0; index < names_count(contents->tensors); index++)
        bytes = tenon_sum(
            bytes, tenon_round_up(tenon_tensor_bytes(names_at(contents->tensors, index)->value), GGUF_ALIGNMENT));
    return bytes;
}

static tenon_status put(struct writer *writer, const void *bytes, uint64_t count, tenon_fault *fault)
{
    const tenon_convert_options *options = writer->options;
    TENON_TRY(tenon_replacement_write(&writer->file, bytes, count, fault));
    if (options->progress && options->progress(options->progress_user, writer->file.written, writer->total_bytes) != 0)
        return tenon_fail(fault, TENON_ERR_CANCELLED, "start it again", "writing %s was cancelled",
                          writer->file.target);
    return TENON_OK;
}

static tenon_status put_rows(struct writer *writer, const tenon_tensor *tensor, uint64_t first, uint64_t count,
                             tenon_fault *fault)
{
    const uint64_t bytes = count * tenon_row_bytes(tensor);
    tenon_bytes_truncate(&writer->chunk, 0);
    if (!tenon_bytes_extend(&writer->chunk, bytes))
        return tenon_fail_memory(fault, tensor->name);
    TENON_TRY(rows_read_together(tensor, first, count, writer->chunk.data, writer->threads, fault));
    rows_release(writer->source, tensor);

    /* A recipe that computes may overflow. */
    if (tensor->type->id == TENON_TYPE_F32 &&
        (damage_screen(tensor->type, writer->chunk.data, bytes) & SUSPECT_NUMBERS))
        return damage_judge(writer->source, tensor, SUSPECT_NUMBERS, fault);
    return put(writer, writer->chunk.data, bytes, fault);
}

static tenon_status put_tensor(struct writer *writer, const tenon_tensor *tensor, tenon_fault *fault)
{
    static const char padding[GGUF_ALIGNMENT];
    const uint64_t bytes = tenon_tensor_bytes(tensor);
    if (bytes == 0)
        return TENON_OK;
    TENON_TRY(damage_vet_origins(writer->source, tensor, fault));
    const uint64_t rows = tenon_shape_rows(&tensor->shape);
    const uint64_t chunk_weights = tenon_min(writer->threads * THREAD_WEIGHTS, MOST_CHUNK_WEIGHTS);
    const uint64_t chunk_rows = tenon_divide_up(chunk_weights, tenon_shape_width(&tensor->shape));
    for (uint64_t first = 0; first < rows; first += chunk_rows)
        TENON_TRY(put_rows(writer, tensor, first, tenon_min(chunk_rows, rows - first), fault));
    const uint64_t gap = tenon_round_up(bytes, GGUF_ALIGNMENT) - bytes;
    return gap > 0 ? put(writer, padding, gap, fault) : TENON_OK;
}

static tenon_status put_contents(struct writer *writer, const struct gguf_contents *contents, tenon_fault *fault)
{
    TENON_TRY(put(writer, contents->header->data, contents->header->length, fault));
    for (uint64_t index = 0; index < names_count(contents->tensors); index++)
        TENON_TRY(put_tensor(writer, names_at(contents->tensors, index)->value, fault));
    return tenon_replacement_commit(&writer->file, fault);
}

tenon_status gguf_write(const struct gguf_contents *contents, const char *path, const tenon_convert_options *options,
                        tenon_fault *fault)
{
    struct writer writer = {.source = contents->source,
                            .options = options,
                            .threads = options->threads > 0 ? options->threads : tenon_usable_cores(""),
                            .total_bytes = gguf_bytes(contents)};
    tenon_arena arena = {0};
    tenon_status status = tenon_replacement_open(&writer.file, &arena, path, writer.total_bytes, fault);
    if (status == TENON_OK) {
        status = put_contents(&writer, contents, fault);
        tenon_replacement_close(&writer.file);
    }
    tenon_bytes_free(&writer.chunk);
    tenon_arena_free(&arena);
    return status;
}
