/* The models that are loaded, each in a worker process. */
#ifndef TENON_TOOLS_SERVER_MODELS_RESIDENTS_H
#define TENON_TOOLS_SERVER_MODELS_RESIDENTS_H

#include <pthread.h>

#include "server/models/process.h"
#include "store/catalog.h"

struct resident {
    struct resident *next;
    struct pool pool;
    const char *name;
    const char *files; /* names with the same files share a resident */
    json_t *report;    /* the worker's, once it had loaded */
    struct process process;

    unsigned users;
    double keep_alive; /* seconds */
    double idle_since;
    bool is_retired; /* it takes no new users */
};

struct residents {
    pthread_mutex_t loading; /* one load at a time, so that each plan knows of the others; taken before `mutex` */
    pthread_mutex_t mutex;
    struct resident *first;
    char *const *words; /* the server's options */
    double keep_alive;  /* NAN: five minutes, and for ever for the MODELs of the command line */
};

enum acquisition { ACQUIRED, NOT_LOADABLE, NO_ROOM_YET };

/* Loads the model if need be, after unloading idle ones that are in its way. A load is given up when the socket
 * `client` closes. `keep_alive` is NAN to leave it as it is. */
enum acquisition residents_acquire(struct residents *residents, const struct entry *entry, int client,
                                   double keep_alive, struct resident **resident, struct failure *failure);
void residents_release(struct residents *residents, struct resident *resident);

/* Tells why its worker closed a channel unasked. */
void residents_explain_loss(struct residents *residents, struct resident *resident, struct failure *failure);

/* For a model that has got a longer context. */
void residents_note_plan(struct residents *residents, struct resident *resident, const json_t *plan);

/* A copy of its worker's report. */
json_t *residents_report(struct residents *residents, const struct resident *resident);

/* Its present users are its last. */
void residents_retire(struct residents *residents, struct resident *resident);

/* As soon as it has no users. */
void residents_unload(struct residents *residents, const struct entry *entry);

/* Unloads the models that have no users and whose time is up by `now`. */
void residents_sweep(struct residents *residents, double now);

/* [{"name", "users", "seconds_left": null for ever, and the members of the worker's report}] */
json_t *residents_describe(struct residents *residents);

#endif
