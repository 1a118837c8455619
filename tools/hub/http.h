/* Requests to the hub. The token goes to the endpoint's own scheme, host and port, and nowhere else. */
#ifndef TENON_TOOLS_HUB_HTTP_H
#define TENON_TOOLS_HUB_HTTP_H

#include "hub/pull.h"

/* Headers that were not sent are NULL. */
struct response {
    long status;
    const char *commit;
    const char *linked_etag;
    const char *linked_size;
    const char *error_code;
    const char *error_message;
    const char *etag;
    const char *content_length;
    const char *content_range;
    const char *link;
    const char *location;
};

struct request {
    const char *url;
    uint64_t offset;

    /* Takes the body of a successful response, or sets the pull's failure. Without it, only headers are asked for. */
    bool (*receive)(void *user, const struct response *response, const char *bytes, size_t count);
    void *user;
};

/* Follows redirects. True for a status of success; else the failure is set, and `response->status` is 0 if no
 * status explains it. */
bool http_send(struct pull *pull, const struct request *request, struct response *response);

/* The parsed body, for json_decref(), or NULL as for http_send(). */
json_t *http_get_json(struct pull *pull, const char *url, struct response *response);

/* The address of the page after the one at `url`, or NULL. */
const char *http_next_page(struct pull *pull, const char *url, const struct response *response);

/* The address of a file in the repository. */
const char *http_file_url(struct pull *pull, const char *path);

#endif
