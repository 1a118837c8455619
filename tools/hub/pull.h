/* What the steps of one pull share. */
#ifndef TENON_TOOLS_HUB_PULL_H
#define TENON_TOOLS_HUB_PULL_H

#include <curl/curl.h>

#include "hub/hub.h"

#define COMMIT_DIGITS 40
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

struct pull {
    struct pool *pool;
    struct failure *failure;
    const struct hub_observer *observer;
    enum hub_mode mode;

    const char *repository; /* OWNER/REPO */
    const char *quant;      /* a quantisation or a file name; NULL for the default */
    const char *commit;     /* NULL until the server names it */
    const char *snapshot;   /* the name of the folder that is being filled; NULL before the first download */

    struct hub_offers offers; /* beside the model that was found last */

    const char *folder; /* the repository's, in the cache */
    const char *lock_folder;
    const char *blob_prefix; /* before the digest in a blob's name; or NULL */

    const char *endpoint;
    const char *token;  /* or NULL */
    const char *accept; /* the media type to ask for, or NULL */
    long patience;      /* seconds of silence that end a request */
    bool offline;

    CURL *curl;
    bool unreachable; /* the last request got no answer, or one that says to come back later */
};

/* Reads the repository and the quantisation from a name such as hf.co/OWNER/REPO:QUANT. */
bool pull_read_name(struct pull *pull, const char *text);

/* Reads the cache's place, the endpoint and the token from the environment. */
bool pull_read_settings(struct pull *pull);

const char *pull_cache_root(struct pool *pool);
long pull_patience(void);

void pull_notice(struct pull *pull, const char *format, ...) PRINTF_LIKE(2, 3);

/* Whether `path`, which may be NULL, stays below the folder that it is joined to. */
bool is_contained_path(const char *path);

#endif
