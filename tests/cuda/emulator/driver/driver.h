/* The state of the stand-in driver. One lock guards all of it, and kernels run under that lock. */
#ifndef CUDA_EMU_DRIVER_DRIVER_H
#define CUDA_EMU_DRIVER_DRIVER_H

#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include "driver/profile.h"
#include "ptx/program.h"

/* Only primary contexts exist, one for each device. */
struct CUctx_st {
    const struct gpu *gpu;
    uint32_t retained;
    CUresult fault; /* a kernel's, which every later call returns */
    uint64_t used_bytes;
};

enum object_kind { OBJECT_STREAM, OBJECT_EVENT, OBJECT_MODULE, OBJECT_GRAPH, OBJECT_EXECUTABLE };

/* The start of whatever a handle points to. */
struct object {
    enum object_kind kind;
    CUcontext context;
    struct object *next;
};

struct tally {
    uint64_t launches; /* that ran, in graphs too */
    uint64_t graph_launches;
    uint64_t pageable_bytes; /* copied to or from memory that is not pinned */
    uint64_t complaints;
};

struct driver {
    struct profile profile;
    bool initialized;
    struct CUctx_st contexts[MAX_GPUS];
    struct object *objects;
    struct tally tally;
};

extern struct driver driver;

/* What a call needs, or must not meet. */
enum {
    NEEDS_NOTHING = 0,
    NEEDS_INIT = 1,
    NEEDS_CONTEXT = 2 | NEEDS_INIT,
    NO_CAPTURE = 4, /* it is one of the calls that a capture forbids */
    RELEASES = 8    /* it does its work even where it reports a failure, so that leaks are the caller's own */
};

struct call {
    CUresult refusal; /* then the call does nothing */
    CUresult overrule;
};

/* Starts a function of the API: takes the lock until it returns, and returns early if the call is refused. */
#define ENTER(needs) ENTER_AS(__func__, needs)
#define ENTER_AS(name, needs)                                                                                          \
    __attribute__((cleanup(leave_call))) const struct call call = enter_call(name, needs);                             \
    if (call.refusal)                                                                                                  \
    return call.refusal

struct call enter_call(const char *name, unsigned needs);
void leave_call(const struct call *call);

/* Tells standard error how the present call broke a rule, and returns `code`. */
CUresult complain(CUresult code, const char *format, ...) __attribute__((format(printf, 2, 3)));

CUcontext current_context(void);

void *add_object(enum object_kind kind, size_t bytes);
void remove_object(void *object);
bool is_object(const void *handle, enum object_kind kind);

/* Checks that the handle is live and belongs to the current context. */
CUresult check_object(const void *handle, enum object_kind kind);

#endif
