#include "faults/calls.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Defines what takes the place of the C library's `name`. The sanitizer itself calls these before it is ready. */
#define STAND_IN(type, name, ...)                                                                                      \
    __attribute__((visibility("default"))) type our_##name(__VA_ARGS__) __asm__(#name);                                \
    __attribute__((no_sanitize("address", "undefined"))) type our_##name(__VA_ARGS__)
#define REAL(name) ((__typeof__(&our_##name))dlsym(RTLD_NEXT, #name))

/* dlsym() may allocate, so the allocator is reached by its other names. */
#ifdef __SANITIZE_ADDRESS__
#define ALLOCATOR "__interceptor_"
#else
#define ALLOCATOR "__libc_"
#endif
void *real_malloc(size_t bytes) __asm__(ALLOCATOR "malloc");
void *real_calloc(size_t count, size_t bytes) __asm__(ALLOCATOR "calloc");
void *real_realloc(void *block, size_t bytes) __asm__(ALLOCATOR "realloc");
void real_free(void *block) __asm__(ALLOCATOR "free");

static _Thread_local bool is_watched;
static struct sabotage plan;
static atomic_bool is_sabotaging;
static atomic_long calls_made;
static atomic_long blocks, mapped_pages, threads;
static long descriptors_before;

static bool must_fail(enum call kind, int reason)
{
    if (!is_sabotaging || kind != plan.kind)
        return false;
    const long index = calls_made++;
    if (index < plan.successes || (index > plan.successes && !plan.persists))
        return false;
    errno = reason;
    return true;
}

#define FAILS(kind, reason) (is_watched && must_fail(kind, reason))

static long count_descriptors(void)
{
    long count = 0;
    for (int descriptor = 0; descriptor < 64; descriptor++)
        count += fcntl(descriptor, F_GETFD) >= 0;
    return count;
}

void watch_begin(void)
{
    blocks = mapped_pages = threads = 0;
    descriptors_before = count_descriptors();
    is_watched = true;
}

struct balance watch_end(void)
{
    is_watched = false;
    return (struct balance){blocks, mapped_pages, count_descriptors() - descriptors_before, threads};
}

void sabotage_begin(struct sabotage sabotage)
{
    plan = sabotage;
    calls_made = 0;
    is_sabotaging = true;
}

bool sabotage_end(void)
{
    is_sabotaging = false;
    return calls_made > plan.successes;
}

STAND_IN(void *, malloc, size_t bytes)
{
    void *block = FAILS(ALLOCATION, ENOMEM) ? NULL : real_malloc(bytes);
    blocks += is_watched && block;
    return block;
}

STAND_IN(void *, calloc, size_t count, size_t bytes)
{
    void *block = FAILS(ALLOCATION, ENOMEM) ? NULL : real_calloc(count, bytes);
    blocks += is_watched && block;
    return block;
}

STAND_IN(void *, realloc, void *old, size_t bytes)
{
    void *block = FAILS(ALLOCATION, ENOMEM) ? NULL : real_realloc(old, bytes);
    blocks += is_watched && block && !old;
    return block;
}

STAND_IN(void, free, void *block)
{
    blocks -= is_watched && block;
    real_free(block);
}

static long pages_in(size_t bytes)
{
    return ((long)bytes + getpagesize() - 1) / getpagesize();
}

/* Mapping a file is how tenon reads most of it. */
STAND_IN(void *, mmap, void *at, size_t bytes, int protection, int flags, int descriptor, off_t offset)
{
    if (descriptor < 0 ? FAILS(ALLOCATION, ENOMEM) : FAILS(READ, EIO))
        return MAP_FAILED;
    void *pages = REAL(mmap)(at, bytes, protection, flags, descriptor, offset);
    if (is_watched && pages != MAP_FAILED && !(flags & MAP_FIXED))
        mapped_pages += pages_in(bytes);
    return pages;
}

STAND_IN(int, munmap, void *pages, size_t bytes)
{
    if (is_watched)
        mapped_pages -= pages_in(bytes);
    return REAL(munmap)(pages, bytes);
}

STAND_IN(int, open, const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    const mode_t mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return FAILS((flags & O_ACCMODE) == O_RDONLY ? READ : WRITE, EMFILE) ? -1 : REAL(open)(path, flags, mode);
}

STAND_IN(DIR *, opendir, const char *path)
{
    return FAILS(READ, EMFILE) ? NULL : REAL(opendir)(path);
}

STAND_IN(int, fstat, int descriptor, struct stat *status)
{
    return FAILS(READ, EIO) ? -1 : REAL(fstat)(descriptor, status);
}

STAND_IN(ssize_t, read, int descriptor, void *to, size_t bytes)
{
    return FAILS(READ, EIO) ? -1 : REAL(read)(descriptor, to, bytes);
}

STAND_IN(ssize_t, pread, int descriptor, void *to, size_t bytes, off_t offset)
{
    return FAILS(READ, EIO) ? -1 : REAL(pread)(descriptor, to, bytes, offset);
}

STAND_IN(ssize_t, write, int descriptor, const void *from, size_t bytes)
{
    return FAILS(WRITE, ENOSPC) ? -1 : REAL(write)(descriptor, from, bytes);
}

STAND_IN(ssize_t, sendfile, int to, int from, off_t *offset, size_t bytes)
{
    return FAILS(WRITE, ENOSPC) ? -1 : REAL(sendfile)(to, from, offset, bytes);
}

STAND_IN(int, fallocate, int descriptor, int mode, off_t offset, off_t bytes)
{
    return FAILS(WRITE, ENOSPC) ? -1 : REAL(fallocate)(descriptor, mode, offset, bytes);
}

STAND_IN(int, fsync, int descriptor)
{
    return FAILS(WRITE, EIO) ? -1 : is_watched ? 0 : REAL(fsync)(descriptor); /* the sweep needn't wait for the disk */
}

STAND_IN(int, linkat, int from_folder, const char *from, int to_folder, const char *to, int flags)
{
    return FAILS(WRITE, ENOSPC) ? -1 : REAL(linkat)(from_folder, from, to_folder, to, flags);
}

STAND_IN(int, rename, const char *from, const char *to)
{
    return FAILS(WRITE, EIO) ? -1 : REAL(rename)(from, to);
}

struct errand {
    void *(*run)(void *argument);
    void *argument;
};

static void *run_watched(void *handed)
{
    const struct errand errand = *(struct errand *)handed;
    real_free(handed);
    is_watched = true;
    void *result = errand.run(errand.argument);
    is_watched = false;
    return result;
}

/* The C library keeps what it allocates for a thread, so that is not watched. */
STAND_IN(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument)
{
    if (!is_watched)
        return REAL(pthread_create)(thread, attributes, run, argument);
    if (must_fail(THREAD_START, EAGAIN))
        return EAGAIN;
    struct errand *errand = real_malloc(sizeof *errand);
    *errand = (struct errand){run, argument};
    is_watched = false;
    const int refusal = REAL(pthread_create)(thread, attributes, run_watched, errand);
    is_watched = true;
    threads += refusal == 0;
    return refusal;
}

STAND_IN(int, pthread_join, pthread_t thread, void **result)
{
    const bool was_watched = is_watched;
    threads -= was_watched;
    is_watched = false;
    const int refusal = REAL(pthread_join)(thread, result);
    is_watched = was_watched;
    return refusal;
}
