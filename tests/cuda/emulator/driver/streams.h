/* Work is queued, and done as late as the rules allow: only what a synchronisation asks for. So a missing wait reads
 * stale data, and a staging buffer that is reused too early sends the wrong bytes. */
#ifndef CUDA_EMU_DRIVER_STREAMS_H
#define CUDA_EMU_DRIVER_STREAMS_H

#include "driver/driver.h"
#include "machine/grid.h"

#include <pthread.h>

enum work_kind { WORK_COPY, WORK_FILL, WORK_KERNEL, WORK_WAIT };

struct work {
    enum work_kind kind;
    uint64_t to;
    uint64_t from; /* 0 if `payload` is the source */
    uint64_t bytes;
    uint32_t pattern;
    struct launch launch;
    CUmodule module;
    bool may_overlap; /* a programmatic dependent launch */
    CUstream awaited;
    uint64_t awaited_count;
    uint8_t *payload; /* owned: a kernel's parameters, or a copy of pageable memory */
    size_t payload_bytes;
};

struct work_list {
    struct work *items;
    size_t count;
};

struct capture {
    CUstream origin; /* NULL when there is none */
    pthread_t thread;
    CUstreamCaptureMode mode;
    bool spoiled;
    struct work_list recorded;
};

struct CUstream_st {
    struct object object;
    struct work_list queue;
    size_t next;            /* in the queue */
    uint64_t done;          /* ever */
    uint64_t running_since; /* the first of the launches that may be running together, or 0 */
    struct capture capture;
};

/* Checks a stream handle. Work on the default stream is refused. */
CUresult check_stream(CUstream stream);

/* Queues or records a copy of the work, with its payload. */
CUresult submit(CUstream stream, const struct work *work);
void append_work(struct work_list *list, const struct work *work);
void clear_work(struct work_list *list);

/* Does the stream's work until `count` items have ever been done. Returns the context's fault. */
CUresult advance(CUstream stream, uint64_t count);
CUresult drain_context(CUcontext context);

/* If a capture forbids this thread the calls that may synchronise, spoils it and complains. */
CUresult check_no_capture(void);

/* Spoils the stream's capture, if there is one, and complains. */
CUresult check_not_capturing(CUstream stream);

/* These do one item, and return the fault that it caused. */
CUresult perform_transfer(const struct work *work);
CUresult perform_launch(CUstream stream, const struct work *work);

#endif
