#include "model/rows.h"

#include "model/source.h"
#include "sdk/checked.h"
#include "sdk/os/memory.h"
#include "sdk/os/thread.h"
#include "sdk/shape.h"
#include "sdk/tensor.h"

/* Enough to be worth a thread's start. */
#define PIECE_WEIGHTS (UINT64_C(1) << 17)

struct reading {
    const tenon_tensor *tensor;
    uint64_t first;
    uint64_t count;
    uint64_t piece_rows;
    char *rows;
    _Atomic uint64_t claimed;
    atomic_bool has_failed;
    tenon_fault *fault; /* for the first thread that fails */
};

static void *read_pieces(void *argument)
{
    struct reading *reading = argument;
    while (!reading->has_failed) {
        const uint64_t start = atomic_fetch_add(&reading->claimed, reading->piece_rows);
        if (start >= reading->count)
            break;
        const uint64_t count = tenon_min(reading->piece_rows, reading->count - start);
        char *to = reading->rows + start * tenon_row_bytes(reading->tensor);
        tenon_fault fault = {0};
        fault.code = tenon_read_rows(reading->tensor, reading->first + start, count, to, &fault);
        if (fault.code != TENON_OK && !atomic_exchange(&reading->has_failed, true))
            *reading->fault = fault;
    }
    return NULL;
}

tenon_status rows_read_together(const tenon_tensor *tensor, uint64_t first, uint64_t count, void *rows,
                                uint32_t threads, tenon_fault *fault)
{
    const uint64_t piece_rows = tenon_divide_up(PIECE_WEIGHTS, tenon_max(tenon_shape_width(&tensor->shape), 1));
    struct reading reading = {tensor, first, count, piece_rows, rows, .fault = fault};
    const uint64_t wanted = tenon_min(threads, count / piece_rows);
    tenon_thread *helpers = wanted > 1 ? tenon_allocate(wanted - 1, sizeof *helpers) : NULL;
    uint64_t started = 0;
    tenon_fault ignored;
    while (helpers && started + 1 < wanted &&
           tenon_thread_start(&helpers[started], read_pieces, &reading, &ignored) == TENON_OK)
        started++;
    read_pieces(&reading);
    while (started > 0)
        tenon_thread_join(&helpers[--started]);
    tenon_free(helpers);
    return reading.has_failed ? fault->code : TENON_OK;
}

void rows_release(const tenon_source *source, const tenon_tensor *tensor)
{
    if (tensor->data)
        source_release_pages(source, tensor->data, tenon_tensor_bytes(tensor));
    for (uint32_t i = 0; i < tensor->input_count; i++)
        rows_release(source, tensor->inputs[i]);
}

tenon_status rows_check_threads(uint32_t threads, tenon_fault *fault)
{
    if (threads > MOST_THREADS)
        return tenon_fail(fault, TENON_ERR_LIMIT, "ask for fewer", "%u threads were asked for, but the limit is %d",
                          threads, MOST_THREADS);
    return TENON_OK;
}
