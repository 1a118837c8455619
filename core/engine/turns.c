#include "engine/turns.h"

void turns_init(struct turns *turns)
{
    pthread_mutex_init(&turns->mutex, NULL);
    pthread_cond_init(&turns->passed, NULL);
}

void turns_free(struct turns *turns)
{
    pthread_cond_destroy(&turns->passed);
    pthread_mutex_destroy(&turns->mutex);
}

void turns_take(struct turns *turns)
{
    pthread_mutex_lock(&turns->mutex);
    const uint64_t ticket = turns->next_ticket++;
    while (turns->served_ticket != ticket)
        pthread_cond_wait(&turns->passed, &turns->mutex);
    turns->is_held = true;
    turns->holder = pthread_self();
    pthread_mutex_unlock(&turns->mutex);
}

void turns_give(struct turns *turns)
{
    pthread_mutex_lock(&turns->mutex);
    turns->is_held = false;
    turns->served_ticket++;
    pthread_cond_broadcast(&turns->passed);
    pthread_mutex_unlock(&turns->mutex);
}

bool turns_is_mine(struct turns *turns)
{
    pthread_mutex_lock(&turns->mutex);
    const bool is_mine = turns->is_held && pthread_equal(turns->holder, pthread_self());
    pthread_mutex_unlock(&turns->mutex);
    return is_mine;
}
