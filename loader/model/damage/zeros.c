#include "model/damage/zeros.h"

#include "sdk/checked.h"
#include "sdk/shape.h"
#include "sdk/types/blocks.h"
#include "sdk/types/types.h"

#define WORD_BYTES 8

/* The smallest thing that a disk leaves unwritten is a sector. */
#define LEAST_RUN_BYTES 512
#define PAGE_BYTES 4096

/* No run slips between two probes. It is no power of two, so that they move through the columns. */
#define PROBE_STRIDE 264

/* An edge is judged by this many zeros on one side of it, and this many written bytes on the other. */
#define INSIDE_BYTES 32
#define OUTSIDE_BYTES 64

/* A long run's pages are released behind the search. */
#define RELEASE_BYTES (UINT64_C(4) << 20)

struct matrix {
    const struct stored_tensor *stored;
    const uint8_t *data;
    int64_t bytes;
    int64_t row_bytes;
};

struct run {
    int64_t start;
    int64_t end;
};

/* The way from an edge into its run. */
enum direction { BACKWARD = -1, FORWARD = 1 };

bool zeros_suspected(const void *bytes, uint64_t count)
{
    const uint8_t *data = bytes;
    if (count < WORD_BYTES)
        return false;
    bool found = tenon_u64_at(data + count - WORD_BYTES) == 0;
    for (uint64_t at = 0; at + WORD_BYTES <= count; at += PROBE_STRIDE)
        found |= tenon_u64_at(data + at) == 0;
    return found;
}

/* A very short last dimension is a packed block, as in a checkpoint's MXFP4, and the row is what holds those. */
static struct matrix matrix_of(const struct stored_tensor *stored)
{
    const tenon_shape *shape = &stored->tensor.shape;
    uint64_t row_bytes = tenon_type_bytes(stored->tensor.type, tenon_shape_width(shape));
    if (row_bytes < INSIDE_BYTES && shape->rank > 2)
        row_bytes = tenon_product(row_bytes, shape->dims[shape->rank - 2]);
    const uint64_t bytes = stored_tensor_bytes(stored);
    return (struct matrix){stored, stored->tensor.data, (int64_t)bytes,
                           (int64_t)tenon_max(tenon_min(row_bytes, bytes), 1)};
}

static void release_behind(const struct matrix *matrix, int64_t at, enum direction direction)
{
    const uint64_t offset = matrix->stored->offset + (uint64_t)at;
    tenon_mapping_release(&matrix->stored->file->mapping, direction == FORWARD ? offset - RELEASE_BYTES : offset,
                          RELEASE_BYTES);
}

/* Goes from the place between two bytes to the next byte that is not zero, or to the tensor's edge. */
static int64_t pass_zeros(const struct matrix *matrix, int64_t at, enum direction direction)
{
    const int64_t limit = direction == FORWARD ? matrix->bytes : 0;
    const int64_t behind = direction == FORWARD ? 0 : 1;
    for (uint64_t words = 1; (limit - at) * direction >= WORD_BYTES; words++) {
        if (tenon_u64_at(matrix->data + at - behind * WORD_BYTES) != 0)
            break;
        at += direction * WORD_BYTES;
        if (words % (RELEASE_BYTES / WORD_BYTES) == 0)
            release_behind(matrix, at, direction);
    }
    while (at != limit && matrix->data[at - behind] == 0)
        at += direction;
    return at;
}

static struct run run_around(const struct matrix *matrix, int64_t at)
{
    return (struct run){pass_zeros(matrix, at, BACKWARD), pass_zeros(matrix, at, FORWARD)};
}

/* How many of the 4-byte words within `count` bytes of `at` are zero; -1 if they are not all in the tensor. */
static int64_t count_zero_words(const struct matrix *matrix, int64_t at, int64_t count, enum direction direction)
{
    const int64_t start = direction == FORWARD ? at : at - count;
    if (start < 0 || start + count > matrix->bytes)
        return -1;
    int64_t zero_words = 0;
    for (int64_t word = start; word < start + count; word += 4)
        zero_words += tenon_u32_at(matrix->data + word) == 0;
    return zero_words;
}

static bool is_zero_inside(const struct matrix *matrix, int64_t edge, enum direction inward)
{
    return count_zero_words(matrix, edge, INSIDE_BYTES, inward) == INSIDE_BYTES / 4;
}

/* Unlike the few survivors in a sparse row. */
static bool is_dense_outside(const struct matrix *matrix, int64_t edge, enum direction inward)
{
    const int64_t zero_words = count_zero_words(matrix, edge, OUTSIDE_BYTES, -inward);
    return zero_words == 0 || zero_words == 1;
}

/* Whether the edge cuts through ordinary weights, at a column that is nothing special in the rows next to it. */
static bool is_torn(const struct matrix *matrix, int64_t edge, enum direction inward)
{
    const int64_t row_bytes = matrix->row_bytes;
    const int64_t column = edge % row_bytes;
    const int64_t zeros_in_row = inward == FORWARD ? (row_bytes - column) % row_bytes : column;
    if (zeros_in_row < INSIDE_BYTES || row_bytes == matrix->bytes || !is_dense_outside(matrix, edge, inward))
        return false;
    const int64_t outer = edge - inward * row_bytes;
    const int64_t inner = edge + inward * row_bytes;
    return !is_zero_inside(matrix, outer, inward) &&
           !(is_zero_inside(matrix, inner, inward) && is_dense_outside(matrix, inner, inward));
}

/* Short rows often start where a page does, so they can hide a hole's edges. A weight may start or end with zeros. */
static bool is_whole_pages(const struct matrix *matrix, struct run run)
{
    const uint64_t offset = matrix->stored->offset;
    const uint64_t start = offset + (uint64_t)run.start;
    const uint64_t end = offset + (uint64_t)run.end;
    const bool is_telling = offset % PAGE_BYTES != 0 && matrix->row_bytes % (PAGE_BYTES / 4) != 0;
    return is_telling && tenon_round_up(start, PAGE_BYTES) - start < WORD_BYTES && end % PAGE_BYTES < WORD_BYTES &&
           is_dense_outside(matrix, run.start, FORWARD) && is_dense_outside(matrix, run.end, BACKWARD);
}

static void add_run(const struct matrix *matrix, struct run run, struct zeros *zeros)
{
    if (run.end - run.start < LEAST_RUN_BYTES)
        return;
    if (is_torn(matrix, run.start, FORWARD) || is_torn(matrix, run.end, BACKWARD) || is_whole_pages(matrix, run)) {
        if (zeros->holes++ == 0)
            zeros->first_hole = matrix->stored->offset + (uint64_t)run.start;
        zeros->hole_bytes += (uint64_t)(run.end - run.start);
        return;
    }
    const int64_t rows = run.end / matrix->row_bytes - (run.start + matrix->row_bytes - 1) / matrix->row_bytes;
    zeros->rows += rows > 0 ? (uint64_t)rows : 0;
}

void zeros_search(const struct stored_tensor *stored, uint64_t end, struct zeros *zeros)
{
    const struct matrix matrix = matrix_of(stored);
    const int64_t last = (int64_t)end - WORD_BYTES;
    for (int64_t at = (int64_t)zeros->searched; at < (int64_t)end && last >= 0;) {
        const int64_t probe = at < last ? at : last;
        if (probe >= (int64_t)zeros->searched && tenon_u64_at(matrix.data + probe) == 0) {
            const struct run run = run_around(&matrix, probe);
            add_run(&matrix, run, zeros);
            at = run.end;
            zeros->searched = (uint64_t)run.end;
        } else {
            at = probe == last ? (int64_t)end : (int64_t)tenon_min((uint64_t)(at + PROBE_STRIDE), (uint64_t)last);
        }
    }
    zeros->searched = tenon_max(zeros->searched, end);
}

uint64_t zeros_measure_blank(const struct stored_tensor *stored)
{
    const struct matrix matrix = matrix_of(stored);
    const struct run run = run_around(&matrix, matrix.bytes / 2);
    const int64_t length = run.end - run.start;
    const bool borders_on_weights =
        is_dense_outside(&matrix, run.start, FORWARD) || is_dense_outside(&matrix, run.end, BACKWARD);
    const bool is_blank =
        length == matrix.bytes || (2 * length >= matrix.bytes && length >= LEAST_RUN_BYTES && borders_on_weights);
    return is_blank ? (uint64_t)length : 0;
}

bool zeros_end_file(const struct stored_tensor *stored, uint64_t bytes)
{
    const struct matrix matrix = matrix_of(stored);
    const struct stored_file *file = stored->file;
    const struct stored_tensor *last = file->tensors[file->tensor_count - 1];
    const bool ends_file = last == stored || (last->tensor.type && zeros_measure_blank(last) > 0);
    return ends_file && (uint64_t)(matrix.bytes - pass_zeros(&matrix, matrix.bytes, BACKWARD)) >= bytes;
}
