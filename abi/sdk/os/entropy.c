#include "sdk/os/entropy.h"

#include <sys/random.h>
#include <time.h>

uint64_t tenon_entropy(void)
{
    uint64_t bits = 0;
    if (getrandom(&bits, sizeof bits, GRND_NONBLOCK) == (ssize_t)sizeof bits)
        return bits;

    /* Early in a boot, or in a sandbox: the clock and the stack's random address will do. */
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    return tenon_scramble(tenon_scramble((uint64_t)now.tv_sec ^ (uintptr_t)&now) + (uint64_t)now.tv_nsec);
}
