/* Importance without an importance matrix: a column tends to matter where the norm before it has a large weight. */
#ifndef TENON_CORE_FILES_QUANTIZE_GUESS_H
#define TENON_CORE_FILES_QUANTIZE_GUESS_H

#include <stdbool.h>

#include <tenon/plugin/source.h>

/* One row, in the source's memory, that serves for all of the tensor's matrices. NULL if no norm feeds it. */
const float *guess_importance(tenon_source *source, const tenon_tensor *tensor, bool is_output);

#endif
