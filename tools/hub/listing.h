/* What the hub says about a repository and its files. */
#ifndef TENON_TOOLS_HUB_LISTING_H
#define TENON_TOOLS_HUB_LISTING_H

#include "hub/pull.h"

#define UNKNOWN_SIZE UINT64_MAX

struct remote_file {
    const char *path;
    const char *url;    /* NULL for the repository's file of that path; any other is a blob that no snapshot links to */
    const char *digest; /* SHA-256, or git's SHA-1; NULL if the server gives neither */
    uint64_t size;
};

/* An object, kept by the pool, with the repository's files as its keys; NULL on failure. Sets the commit if the
 * server names one. Where there is no listing, holds those of the usual names that exist. */
json_t *list_files(struct pull *pull);

/* Asks the server for what `files` leaves open. */
bool describe_file(struct pull *pull, json_t *files, const char *path, struct remote_file *file);

#endif
