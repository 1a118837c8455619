#include "sdk/os/thread.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "sdk/fault.h"

tenon_status tenon_thread_start(tenon_thread *thread, void *(*run)(void *argument), void *argument, tenon_fault *fault)
{
    /* A thread inherits its mask. Faults stay open: blocking one would kill the process past any crash handler. */
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGFPE);
    sigdelset(&blocked, SIGILL);

    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    const int error = pthread_create(&thread->handle, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);

    if (error != 0)
        return tenon_fail(fault, TENON_ERR_NO_MEMORY, "use fewer threads, or raise the limit on processes",
                          "the system refused to start a thread (error %d)", error);
    return TENON_OK;
}

void tenon_thread_join(tenon_thread *thread)
{
    pthread_join(thread->handle, NULL);
}

void tenon_thread_yield(void)
{
    sched_yield();
}

void tenon_thread_sleep_on(atomic_uint *word, unsigned value)
{
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, NULL, NULL, 0);
}

void tenon_thread_wake_all(atomic_uint *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

uint64_t tenon_nanoseconds(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}
