#include "engine/replies/scheduler.h"

#include "engine/context.h"
#include "engine/replies/prefix.h"

void scheduler_init(struct scheduler *scheduler)
{
    pthread_mutex_init(&scheduler->mutex, NULL);
    pthread_cond_init(&scheduler->round_ended, NULL);
    TAILQ_INIT(&scheduler->waiting);
    TAILQ_INIT(&scheduler->running);
}

void scheduler_free(struct scheduler *scheduler)
{
    round_free(&scheduler->round);
    pthread_cond_destroy(&scheduler->round_ended);
    pthread_mutex_destroy(&scheduler->mutex);
}

void scheduler_submit(struct scheduler *scheduler, struct job *job)
{
    pthread_mutex_lock(&scheduler->mutex);
    TAILQ_INSERT_TAIL(&scheduler->waiting, job, link);
    pthread_mutex_unlock(&scheduler->mutex);
}

/* Shows the host what the job has made, and takes the job off `list` if it is over. Needs the mutex. */
static void settle(struct job_list *list, struct job *job)
{
    struct generation *generation = &job->generation;
    if (job->cancelled && job->failure.code == TENON_OK)
        job->failure.code = generation_end(generation, TENON_FINISH_CANCELLED, &job->failure);
    events_join(&job->ready, &generation->events);
    if (job->failure.code == TENON_OK && !generation->finish)
        return;
    TAILQ_REMOVE(list, job, link);
    job->stage = JOB_ENDED;
    if (job->sequence)
        job->sequence->claimed = false;
}

static void settle_running(struct scheduler *scheduler)
{
    struct job *next = NULL;
    for (struct job *job = TAILQ_FIRST(&scheduler->running); job; job = next) {
        next = TAILQ_NEXT(job, link);
        settle(&scheduler->running, job);
    }
}

/* Needs the context's locks and the mutex. */
static void admit_waiting(struct scheduler *scheduler)
{
    struct job *next = NULL;
    for (struct job *job = TAILQ_FIRST(&scheduler->waiting); job; job = next) {
        next = TAILQ_NEXT(job, link);
        if (job->cancelled) {
            settle(&scheduler->waiting, job);
            continue;
        }
        if (!prefix_claim(&scheduler->round.context->sequences, job))
            return;
        TAILQ_REMOVE(&scheduler->waiting, job, link);
        TAILQ_INSERT_TAIL(&scheduler->running, job, link);
        job->stage = JOB_RUNNING;
    }
}

/* Is called, and returns, with the mutex. */
static void drive_round(struct scheduler *scheduler)
{
    tenon_context *context = scheduler->round.context;
    scheduler->is_driven = true;
    pthread_mutex_unlock(&scheduler->mutex);
    context_lock(context);

    pthread_mutex_lock(&scheduler->mutex);
    settle_running(scheduler);
    admit_waiting(scheduler);
    pthread_mutex_unlock(&scheduler->mutex);

    round_compute(&scheduler->round, &scheduler->running);
    turns_give(&context->model->lock);
    const bool has_guesses = scheduler->round.has_guesses; /* which nobody may see in a sequence */
    if (!has_guesses)
        turns_give(&context->lock);
    round_deliver(&scheduler->round);
    if (has_guesses)
        turns_give(&context->lock);

    pthread_mutex_lock(&scheduler->mutex);
    settle_running(scheduler);
    scheduler->is_driven = false;
    pthread_cond_broadcast(&scheduler->round_ended);
}

/* Does the least that may bring the job on. Needs the mutex. */
static void advance(struct scheduler *scheduler, struct job *job)
{
    if (job->cancelled && job->stage == JOB_WAITING)
        settle(&scheduler->waiting, job);
    else if (scheduler->is_driven)
        pthread_cond_wait(&scheduler->round_ended, &scheduler->mutex);
    else if (job->cancelled)
        settle(&scheduler->running, job);
    else
        drive_round(scheduler);
}

struct queued_event *scheduler_await(struct scheduler *scheduler, struct job *job)
{
    pthread_mutex_lock(&scheduler->mutex);
    while (!job->ready.first && job->stage != JOB_ENDED)
        advance(scheduler, job);
    struct queued_event *event = events_take(&job->ready);
    pthread_mutex_unlock(&scheduler->mutex);
    return event;
}

void scheduler_withdraw(struct scheduler *scheduler, struct job *job)
{
    job->cancelled = true;
    pthread_mutex_lock(&scheduler->mutex);
    while (job->stage != JOB_ENDED)
        advance(scheduler, job);
    pthread_mutex_unlock(&scheduler->mutex);
}
