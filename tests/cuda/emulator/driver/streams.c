/* Streams and events. */
#include "driver/streams.h"

#include <stdlib.h>
#include <string.h>

struct CUevent_st {
    struct object object;
    CUstream stream; /* NULL if there is nothing to wait for */
    uint64_t count;
    bool was_queried;
};

CUresult check_stream(CUstream stream)
{
    if (!stream || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD)
        return complain(CUDA_ERROR_NOT_SUPPORTED, "the default stream is not emulated");
    return check_object(stream, OBJECT_STREAM);
}

void append_work(struct work_list *list, const struct work *work)
{
    list->items = make_room(list->items, list->count, sizeof *work);
    struct work *copy = &list->items[list->count++];
    *copy = *work;
    if (work->payload)
        copy->payload = memcpy(obtain(work->payload_bytes), work->payload, work->payload_bytes);
}

void clear_work(struct work_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i].payload);
    free(list->items);
    *list = (struct work_list){0};
}

CUresult submit(CUstream stream, const struct work *work)
{
    if (stream->capture.spoiled)
        return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
    append_work(stream->capture.origin ? &stream->capture.recorded : &stream->queue, work);
    return CUDA_SUCCESS;
}

static uint64_t submitted_count(CUstream stream)
{
    return stream->done + (stream->queue.count - stream->next);
}

static CUresult perform(CUstream stream, const struct work *work)
{
    if (work->kind == WORK_KERNEL)
        return perform_launch(stream, work);
    stream->running_since = 0;
    if (work->kind != WORK_WAIT)
        return perform_transfer(work);
    if (is_object(work->awaited, OBJECT_STREAM))
        advance(work->awaited, work->awaited_count);
    return CUDA_SUCCESS;
}

CUresult advance(CUstream stream, uint64_t count)
{
    CUcontext context = stream->object.context;
    while (stream->done < count && stream->next < stream->queue.count) {
        const struct work *work = &stream->queue.items[stream->next++];
        stream->done++;
        if (context && !context->fault)
            context->fault = perform(stream, work);
    }
    if (stream->next == stream->queue.count) {
        clear_work(&stream->queue);
        stream->next = 0;
        stream->running_since = 0;
    }
    return context ? context->fault : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

CUresult drain_context(CUcontext context)
{
    for (struct object *object = driver.objects; object; object = object->next)
        if (object->kind == OBJECT_STREAM && object->context == context)
            advance((CUstream)object, UINT64_MAX);
    return context->fault;
}

CUresult cuCtxSynchronize(void)
{
    ENTER(NEEDS_CONTEXT | NO_CAPTURE);
    for (struct object *object = driver.objects; object; object = object->next)
        if (object->kind == OBJECT_STREAM && object->context == current_context() &&
            check_not_capturing((CUstream)object))
            return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    return drain_context(current_context());
}

CUresult cuStreamCreate(CUstream *phStream, unsigned Flags)
{
    ENTER(NEEDS_CONTEXT);
    if (Flags > CU_STREAM_NON_BLOCKING)
        return complain(CUDA_ERROR_INVALID_VALUE, "unknown flags");
    *phStream = add_object(OBJECT_STREAM, sizeof **phStream);
    return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream hStream)
{
    ENTER(NEEDS_INIT | RELEASES);
    if (!is_object(hStream, OBJECT_STREAM))
        return complain(CUDA_ERROR_INVALID_HANDLE, "no such stream");
    advance(hStream, UINT64_MAX);
    for (struct object *object = driver.objects; object; object = object->next)
        if (object->kind == OBJECT_EVENT && ((CUevent)object)->stream == hStream)
            ((CUevent)object)->stream = NULL;
    clear_work(&hStream->capture.recorded);
    remove_object(hStream);
    return call.overrule;
}

CUresult cuStreamSynchronize(CUstream hStream)
{
    ENTER(NEEDS_CONTEXT | NO_CAPTURE | RELEASES);
    CUresult result = check_stream(hStream);
    result = result ? result : check_not_capturing(hStream);
    result = result ? result : advance(hStream, UINT64_MAX);
    return result ? result : call.overrule;
}

CUresult cuEventCreate(CUevent *phEvent, unsigned Flags)
{
    ENTER(NEEDS_CONTEXT);
    if (Flags & ~(unsigned)(CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING))
        return complain(CUDA_ERROR_INVALID_VALUE, "unknown flags");
    *phEvent = add_object(OBJECT_EVENT, sizeof **phEvent);
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent hEvent)
{
    ENTER(NEEDS_INIT | RELEASES);
    if (!is_object(hEvent, OBJECT_EVENT))
        return complain(CUDA_ERROR_INVALID_HANDLE, "no such event");
    remove_object(hEvent);
    return call.overrule;
}

static CUresult check_stream_for_event(CUstream stream)
{
    const CUresult result = check_stream(stream);
    if (result || !stream->capture.origin)
        return result;
    stream->capture.spoiled = true;
    return complain(CUDA_ERROR_NOT_SUPPORTED, "events inside a capture are not emulated");
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream)
{
    ENTER(NEEDS_CONTEXT);
    CUresult result = check_object(hEvent, OBJECT_EVENT);
    result = result ? result : check_stream_for_event(hStream);
    if (!result)
        *hEvent = (struct CUevent_st){hEvent->object, hStream, submitted_count(hStream), false};
    return result;
}

CUresult cuStreamWaitEvent(CUstream hStream, CUevent hEvent, unsigned Flags)
{
    ENTER(NEEDS_CONTEXT);
    if (Flags || !is_object(hEvent, OBJECT_EVENT))
        return complain(CUDA_ERROR_INVALID_HANDLE, "no such event, or unknown flags");
    const CUresult result = check_stream_for_event(hStream);
    const struct work work = {.kind = WORK_WAIT, .awaited = hEvent->stream, .awaited_count = hEvent->count};
    return result ? result : submit(hStream, &work);
}

CUresult cuEventSynchronize(CUevent hEvent)
{
    ENTER(NEEDS_INIT | NO_CAPTURE);
    if (!is_object(hEvent, OBJECT_EVENT))
        return complain(CUDA_ERROR_INVALID_HANDLE, "no such event");
    return hEvent->stream ? advance(hEvent->stream, hEvent->count) : CUDA_SUCCESS;
}

/* Unfinished work is not ready the first time that it is asked about, and done the second. */
CUresult cuEventQuery(CUevent hEvent)
{
    ENTER(NEEDS_INIT | NO_CAPTURE);
    if (!is_object(hEvent, OBJECT_EVENT))
        return complain(CUDA_ERROR_INVALID_HANDLE, "no such event");
    if (!hEvent->stream)
        return CUDA_SUCCESS;
    const bool ready = hEvent->was_queried || hEvent->stream->done >= hEvent->count;
    hEvent->was_queried = true;
    return ready ? advance(hEvent->stream, hEvent->count) : CUDA_ERROR_NOT_READY;
}
