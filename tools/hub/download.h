/* One file, from the hub into the pull's snapshot. */
#ifndef TENON_TOOLS_HUB_DOWNLOAD_H
#define TENON_TOOLS_HUB_DOWNLOAD_H

#include "hub/listing.h"

/* Reuses a cached blob, or resumes a partial one. The file appears only once it is whole and verified. */
bool download_file(struct pull *pull, const struct remote_file *file);

#endif
