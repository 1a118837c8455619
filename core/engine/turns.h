/* A lock that is granted in order of arrival. With a plain mutex, a thread that gives it up between two steps takes it
 * again before a sleeper has woken, and can do so for ever. */
#ifndef TENON_CORE_ENGINE_TURNS_H
#define TENON_CORE_ENGINE_TURNS_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

struct turns {
    pthread_mutex_t mutex;
    pthread_cond_t passed;
    uint64_t next_ticket;
    uint64_t served_ticket;
    bool is_held;
    pthread_t holder;
};

/* `turns` starts zeroed, and must not move. */
void turns_init(struct turns *turns);
void turns_free(struct turns *turns);

void turns_take(struct turns *turns);
void turns_give(struct turns *turns);

/* Whether the calling thread has the turn. */
bool turns_is_mine(struct turns *turns);

#endif
