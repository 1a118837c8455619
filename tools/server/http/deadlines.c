#include "server/http/deadlines.h"

#include <stdlib.h>
#include <sys/socket.h>

#include "common/pool.h"

struct deadline *deadlines_add(struct deadlines *deadlines, int socket, double due)
{
    struct deadline *deadline = must_have(calloc(1, sizeof *deadline));
    deadline->socket = socket;
    deadline->due = due;
    pthread_mutex_lock(&deadlines->mutex);
    LIST_INSERT_HEAD(&deadlines->list, deadline, link);
    pthread_mutex_unlock(&deadlines->mutex);
    return deadline;
}

void deadlines_remove(struct deadlines *deadlines, struct deadline *deadline)
{
    pthread_mutex_lock(&deadlines->mutex);
    LIST_REMOVE(deadline, link);
    pthread_mutex_unlock(&deadlines->mutex);
    free(deadline);
}

void deadlines_enforce(struct deadlines *deadlines, double now)
{
    pthread_mutex_lock(&deadlines->mutex);
    for (const struct deadline *each = LIST_FIRST(&deadlines->list); each; each = LIST_NEXT(each, link)) {
        if (each->due <= now)
            shutdown(each->socket, SHUT_RDWR);
    }
    pthread_mutex_unlock(&deadlines->mutex);
}
