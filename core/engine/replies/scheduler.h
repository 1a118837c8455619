/* Continuous batching. There is no thread for it: of the callers who wait for an event, one at a time drives a round
 * for all the jobs, and the others sleep until that round ends. */
#ifndef TENON_CORE_ENGINE_REPLIES_SCHEDULER_H
#define TENON_CORE_ENGINE_REPLIES_SCHEDULER_H

#include <pthread.h>

#include "engine/replies/round.h"

struct scheduler {
    pthread_mutex_t mutex; /* never held during a step, and never taken before the context's locks */
    pthread_cond_t round_ended;
    bool is_driven;
    struct job_list waiting;

    /* The driver's. */
    struct job_list running;
    struct round round;
};

/* `scheduler` starts zeroed, and must not move. Its round is created separately. */
void scheduler_init(struct scheduler *scheduler);
void scheduler_free(struct scheduler *scheduler);

/* The job must not move or be freed before scheduler_withdraw(). */
void scheduler_submit(struct scheduler *scheduler, struct job *job);

/* The job's next event, for tenon_free(). NULL once it has ended and has no more. */
struct queued_event *scheduler_await(struct scheduler *scheduler, struct job *job);

/* Cancels the job, and waits until no round uses it. */
void scheduler_withdraw(struct scheduler *scheduler, struct job *job);

#endif
