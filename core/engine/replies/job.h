/* A reply as the scheduler sees it. */
#ifndef TENON_CORE_ENGINE_REPLIES_JOB_H
#define TENON_CORE_ENGINE_REPLIES_JOB_H

#include <stdatomic.h>
#include <sys/queue.h>

#include "engine/drafts/guesses.h"
#include "engine/replies/generation.h"
#include "state/sequences.h"

enum job_stage { JOB_WAITING, JOB_RUNNING, JOB_ENDED };

struct job {
    atomic_bool cancelled;

    /* Under the scheduler's mutex. */
    enum job_stage stage;
    struct events ready;

    /* While the job runs, these belong to whichever thread is driving. */
    TAILQ_ENTRY(job) link;
    struct generation generation;
    tenon_fault failure;
    struct sequence *sequence;
    struct guesses guesses;
    bool has_computed;
    bool has_share;         /* of this round */
    uint32_t branch_length; /* where its prompt parts from an earlier one, if that deserves a checkpoint */
};

TAILQ_HEAD(job_list, job);

#endif
