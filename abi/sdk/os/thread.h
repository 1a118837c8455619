/* Threads, and the ways in which one waits for another. */
#ifndef TENON_SDK_OS_THREAD_H
#define TENON_SDK_OS_THREAD_H

#include <pthread.h>
#include <stdatomic.h>

#include <tenon/plugin/plugin.h>

typedef struct tenon_thread {
    pthread_t handle;
} tenon_thread;

/* The new thread blocks every signal that can be sent, so the host's handlers run only in the host's threads. */
tenon_status tenon_thread_start(tenon_thread *thread, void *(*run)(void *argument), void *argument, tenon_fault *fault);

void tenon_thread_join(tenon_thread *thread);

/* One turn of a busy wait. */
static inline void tenon_thread_pause(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

/* Offers the processor to any other thread that could run. */
void tenon_thread_yield(void);

/* Sleeps if `*word` is still `value`, until tenon_thread_wake_all(). May return early. */
void tenon_thread_sleep_on(atomic_uint *word, unsigned value);
void tenon_thread_wake_all(atomic_uint *word);

/* A clock that never goes back. */
uint64_t tenon_nanoseconds(void);

static inline double tenon_seconds_since(uint64_t nanoseconds)
{
    return 1e-9 * (double)(tenon_nanoseconds() - nanoseconds);
}

#endif
