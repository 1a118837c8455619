/* Runs of zeros in a file's tensor: those that a model may have, and holes that were never written.
 *
 * Whoever prunes or pads a matrix zeroes whole rows or whole columns. A download or a writer that stops knows nothing
 * of either, so its zeros start or end in the middle of a row, right beside ordinary weights. */
#ifndef TENON_LOADER_MODEL_DAMAGE_ZEROS_H
#define TENON_LOADER_MODEL_DAMAGE_ZEROS_H

#include "model/store.h"

/* Whether the bytes may hold a run of zeros, or the start or end of one. Reads a thirty-third of them. */
bool zeros_suspected(const void *bytes, uint64_t count);

/* A zeroed one is ready for a search from the tensor's start. */
struct zeros {
    uint64_t searched; /* up to this byte of the tensor */
    uint64_t holes;
    uint64_t hole_bytes;
    uint64_t first_hole; /* from the start of the file */
    uint64_t rows;       /* that are all zeros, holes aside */
};

/* Adds the runs that touch the bytes from `zeros->searched` to `end`. The tensor's type is known. */
void zeros_search(const struct stored_tensor *stored, uint64_t end, struct zeros *zeros);

/* The length of the run that takes half of the tensor or more, and is all of it or borders on ordinary weights; 0 if
 * there is none. */
uint64_t zeros_measure_blank(const struct stored_tensor *stored);

/* Whether the tensor's last bytes, and so many of them, are zeros that reach the end of the file. */
bool zeros_end_file(const struct stored_tensor *stored, uint64_t bytes);

#endif
