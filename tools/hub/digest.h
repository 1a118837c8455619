/* The checksums by which the hub names contents. */
#ifndef TENON_TOOLS_HUB_DIGEST_H
#define TENON_TOOLS_HUB_DIGEST_H

#include "hub/listing.h"

/* The digest of the file at `local`, of the kind that `file` has, or else SHA-256. NULL if it cannot be read. */
const char *digest_of_file(struct pull *pull, const struct remote_file *file, const char *local);

#endif
