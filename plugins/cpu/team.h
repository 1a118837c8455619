/* A persistent team of threads. All of them run the same function, and meet at barriers. */
#ifndef TENON_CPU_TEAM_H
#define TENON_CPU_TEAM_H

#include <stdbool.h>

#include <tenon/plugin/plugin.h>

struct team;

/* One thread's view of the team. The caller of team_run() is worker 0. */
struct worker {
    struct team *team;
    uint32_t index;
    uint32_t count;
};

tenon_status team_create(uint32_t thread_count, struct team **team, tenon_fault *fault);

/* Accepts NULL. */
void team_free(struct team *team);

uint32_t team_size(const struct team *team);

/* Returns once every worker has returned from `work`. */
void team_run(struct team *team, void (*work)(const struct worker *worker, void *argument), void *argument);

/* Waits for every worker, and starts a new round of claims. */
void team_barrier(const struct worker *worker);

/* Hands out 0, 1, 2... across the team, each number once between two barriers. False once `count` is reached. */
bool team_claim(const struct worker *worker, uint32_t count, uint32_t *item);

/* A worker's place among `total` units of work, which must be below 2^32. Zero the rest to begin. */
struct share {
    uint64_t total;
    uint64_t first;
    uint64_t end;
    uint32_t finished_stretches;
};

/* Claims the units from `first` to `end`, exclusive, of one job between two barriers. Each worker goes through a
 * stretch of its own in order, which keeps its reads of memory one stream, and then helps with the others'. */
bool team_claim_share(const struct worker *worker, struct share *share);

#endif
