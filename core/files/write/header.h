/* The header of a GGUF file that holds a source's keys and some of its tensors. */
#ifndef TENON_CORE_FILES_WRITE_HEADER_H
#define TENON_CORE_FILES_WRITE_HEADER_H

#include <tenon/plugin/source.h>

#include "model/names.h"

#define GGUF_ALIGNMENT 32

/* Appends the header and its padding. The values of `tensors` are tenon_tensors. `old_architecture` is NULL if the
 * keys are to stay as they are; else those under that name go under the source's present one, in their usual widths. */
tenon_status header_write(const tenon_source *source, const char *old_architecture, const struct names *tensors,
                          tenon_bytes *header, tenon_fault *fault);

#endif
