/* Where a file's tensors lie: inside it, and apart from each other. */
#ifndef TENON_LOADER_MODEL_FORMATS_LAYOUT_H
#define TENON_LOADER_MODEL_FORMATS_LAYOUT_H

#include "model/store.h"

/* Checks the tensors that one file lists, sets their data and adds them to the store, which keeps the array.
 * Each has its name, shape, type if known, and offset. One of an unknown type may have the room that it claims. */
tenon_status layout_add_tensors(struct store *store, struct stored_file *file, struct stored_tensor *tensors,
                                uint64_t count, tenon_fault *fault);

/* The failure for a file that is shorter than `needed` bytes. `what` completes "it ends". */
tenon_status layout_fail_short(const struct stored_file *file, uint64_t needed, const char *what, tenon_fault *fault);

#endif
