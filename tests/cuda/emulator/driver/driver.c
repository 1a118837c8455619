/* What every call goes through, the list of handles, and the report at exit. */
#include "driver/driver.h"

#include "driver/streams.h"
#include "machine/heap.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NAMES = 128 };

struct counter {
    const char *function;
    char name[64]; /* without "_v2" */
    uint64_t calls;
};

struct driver driver;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct counter counters[MAX_NAMES];
static const struct counter *present;
static uint64_t calls;
static const char *injected_into = "";

static struct counter *counter_of(const char *function)
{
    struct counter *counter = counters;
    while (counter->function && counter->function != function)
        counter++;
    if (!counter->function) {
        counter->function = function;
        snprintf(counter->name, sizeof counter->name, "%.*s", (int)strcspn(function, "_"), function);
    }
    return counter;
}

static CUresult injected_failure(struct counter *counter)
{
    const struct profile *profile = &driver.profile;
    const bool by_name = profile->failing_name[0];
    counter->calls++;
    calls++;
    if ((by_name && strcmp(profile->failing_name, counter->name) != 0) ||
        (by_name ? counter->calls : calls) != profile->failing_call)
        return CUDA_SUCCESS;
    injected_into = counter->name;
    return strstr(counter->name, "Alloc") ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_ERROR_UNKNOWN;
}

static CUresult check_needs(unsigned needs)
{
    if (driver.profile.is_stub)
        return CUDA_ERROR_STUB_LIBRARY;
    if ((needs & NEEDS_INIT) && !driver.initialized)
        return complain(CUDA_ERROR_NOT_INITIALIZED, "cuInit has not succeeded");
    if ((needs & NEEDS_CONTEXT) == NEEDS_CONTEXT && (!current_context() || !current_context()->retained))
        return complain(CUDA_ERROR_INVALID_CONTEXT, "this thread has no current context");
    return needs & NO_CAPTURE ? check_no_capture() : CUDA_SUCCESS;
}

struct call enter_call(const char *name, unsigned needs)
{
    pthread_mutex_lock(&lock);
    if (!calls)
        read_profile(&driver.profile);
    struct counter *counter = counter_of(name);
    present = counter;
    CUresult failure = injected_failure(counter);
    const CUresult refusal = check_needs(needs);
    if (refusal)
        return (struct call){refusal, CUDA_SUCCESS};
    if (!failure && (needs & NEEDS_CONTEXT) == NEEDS_CONTEXT)
        failure = current_context()->fault;
    return needs & RELEASES ? (struct call){CUDA_SUCCESS, failure} : (struct call){failure, CUDA_SUCCESS};
}

void leave_call(const struct call *call)
{
    (void)call;
    pthread_mutex_unlock(&lock);
}

CUresult complain(CUresult code, const char *format, ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "cuda-emu: %s: %s (error %d)\n", present->name, message, (int)code);
    driver.tally.complaints++;
    return code;
}

void *add_object(enum object_kind kind, size_t bytes)
{
    struct object *object = obtain(bytes);
    *object = (struct object){kind, current_context(), driver.objects};
    driver.objects = object;
    return object;
}

void remove_object(void *object)
{
    struct object **link = &driver.objects;
    while (*link != object)
        link = &(*link)->next;
    *link = (*link)->next;
    free(object);
}

bool is_object(const void *handle, enum object_kind kind)
{
    const struct object *object = driver.objects;
    while (object && object != handle)
        object = object->next;
    return object && object->kind == kind;
}

CUresult check_object(const void *handle, enum object_kind kind)
{
    static const char *const names[] = {"stream", "event", "module", "graph", "executable graph"};
    if (!is_object(handle, kind))
        return complain(CUDA_ERROR_INVALID_HANDLE, "no such %s", names[kind]);
    if (((const struct object *)handle)->context != current_context())
        return complain(CUDA_ERROR_INVALID_HANDLE, "the %s belongs to another context", names[kind]);
    return CUDA_SUCCESS;
}

static uint64_t count_leaks(void)
{
    uint64_t leaks = 0;
    for (const struct region *region = first_region(); region; region = region->next)
        leaks += region->kind != REGION_VARIABLE;
    for (const struct object *object = driver.objects; object; object = object->next)
        leaks++;
    for (int i = 0; i < driver.profile.gpu_count; i++)
        leaks += driver.contexts[i].retained;
    return leaks;
}

/* Appends one line of JSON for this process. */
__attribute__((destructor)) static void report(void)
{
    const char *path = getenv("CUDA_EMU_REPORT");
    FILE *file = path && calls ? fopen(path, "a") : NULL;
    if (!file)
        return;
    const struct tally *tally = &driver.tally;
    fprintf(file,
            "{\"program\": \"%s\", \"leaks\": %" PRIu64 ", \"complaints\": %" PRIu64 ", \"launches\": %" PRIu64
            ", \"graph_launches\": %" PRIu64 ", \"pageable_bytes\": %" PRIu64 ", \"injected\": \"%s\", \"calls\": {",
            program_invocation_short_name, count_leaks(), tally->complaints, tally->launches, tally->graph_launches,
            tally->pageable_bytes, injected_into);
    for (const struct counter *counter = counters; counter->function; counter++)
        fprintf(file, "%s\"%s\": %" PRIu64, counter == counters ? "" : ", ", counter->name, counter->calls);
    fputs("}}\n", file);
    fclose(file);
}
