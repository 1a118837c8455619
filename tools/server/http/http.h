/* The server's side of libmicrohttpd. Each connection has a thread, so a handler may wait. */
#ifndef TENON_TOOLS_SERVER_HTTP_HTTP_H
#define TENON_TOOLS_SERVER_HTTP_HTTP_H

#include "server/server.h"

struct MHD_Daemon;

/* Takes over a socket that listens. NULL on failure. */
struct MHD_Daemon *http_start(struct server *server, int listener);

/* Closes every connection, and waits for their threads. */
void http_stop(struct server *server, struct MHD_Daemon *daemon);

#endif
