/* Putting a mapping out of the reach of other programs. */
#ifndef TENON_SDK_OS_PRIVATE_COPY_H
#define TENON_SDK_OS_PRIVATE_COPY_H

#include "sdk/os/mapping.h"

/* Backs the mapping of `path`, at the same address, with a nameless copy: beside the file if that folder takes one, and
 * otherwise in $TMPDIR or /var/tmp. After a failure the mapping must only be unmapped. */
tenon_status tenon_mapping_take_copy(tenon_mapping *mapping, const char *path, tenon_fault *fault);

#endif
