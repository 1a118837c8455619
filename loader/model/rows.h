/* Reading many rows of a source's tensor at once. */
#ifndef TENON_LOADER_MODEL_ROWS_H
#define TENON_LOADER_MODEL_ROWS_H

#include <tenon/plugin/source.h>

#define MOST_THREADS 1024

/* tenon_read_rows(), shared among up to `threads` threads. One that cannot be started is done without. */
tenon_status rows_read_together(const tenon_tensor *tensor, uint64_t first, uint64_t count, void *rows,
                                uint32_t threads, tenon_fault *fault);

/* Lets the pages that the tensor is, or is made from, leave resident memory. */
void rows_release(const tenon_source *source, const tenon_tensor *tensor);

/* Refuses more than MOST_THREADS. */
tenon_status rows_check_threads(uint32_t threads, tenon_fault *fault);

#endif
