/* Cutting off clients that take too long over a request. libmicrohttpd's own timeout starts anew with every byte. */
#ifndef TENON_TOOLS_SERVER_HTTP_DEADLINES_H
#define TENON_TOOLS_SERVER_HTTP_DEADLINES_H

#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

struct deadline {
    LIST_ENTRY(deadline) link;
    int socket;
    _Atomic double due; /* by clock_seconds(); its connection may change it at any time */
};

struct deadlines {
    pthread_mutex_t mutex;
    LIST_HEAD(, deadline) list;
};

/* It must be removed before its socket is closed. */
struct deadline *deadlines_add(struct deadlines *deadlines, int socket, double due);
void deadlines_remove(struct deadlines *deadlines, struct deadline *deadline);

/* Shuts the sockets whose deadlines are no later than `now`. */
void deadlines_enforce(struct deadlines *deadlines, double now);

#endif
