/* Capturing one stream's work, and replaying it. */
#include "driver/streams.h"

struct CUgraph_st {
    struct object object;
    struct work_list work;
};

struct CUgraphExec_st {
    struct object object;
    struct work_list work;
};

CUresult check_not_capturing(CUstream stream)
{
    if (!stream->capture.origin)
        return CUDA_SUCCESS;
    stream->capture.spoiled = true;
    return complain(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "not allowed during a capture");
}

CUresult check_no_capture(void)
{
    for (struct object *object = driver.objects; object; object = object->next) {
        if (object->kind != OBJECT_STREAM)
            continue;
        const struct capture *capture = &((CUstream)object)->capture;
        if (capture->origin && capture->mode != CU_STREAM_CAPTURE_MODE_RELAXED &&
            (capture->mode == CU_STREAM_CAPTURE_MODE_GLOBAL || pthread_equal(capture->thread, pthread_self())))
            return check_not_capturing(capture->origin);
    }
    return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream hStream, CUstreamCaptureMode mode)
{
    ENTER(NEEDS_CONTEXT);
    if (!hStream || hStream == CU_STREAM_LEGACY)
        return complain(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "the legacy stream cannot be captured");
    const CUresult result = check_stream(hStream);
    if (result)
        return result;
    if (hStream->capture.origin)
        return complain(CUDA_ERROR_ILLEGAL_STATE, "the stream is being captured already");
    hStream->capture = (struct capture){.origin = hStream, .thread = pthread_self(), .mode = mode};
    return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream hStream, CUgraph *phGraph)
{
    ENTER(NEEDS_CONTEXT | RELEASES);
    *phGraph = NULL;
    CUresult result = check_stream(hStream);
    if (result)
        return result;
    struct capture *capture = &hStream->capture;
    if (!capture->origin)
        return complain(CUDA_ERROR_ILLEGAL_STATE, "the stream is not being captured");
    if (capture->mode != CU_STREAM_CAPTURE_MODE_RELAXED && !pthread_equal(capture->thread, pthread_self()))
        return complain(CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD, "another thread began the capture");
    result = capture->spoiled ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : call.overrule;
    if (result) {
        clear_work(&capture->recorded);
    } else {
        *phGraph = add_object(OBJECT_GRAPH, sizeof **phGraph);
        (*phGraph)->work = capture->recorded;
    }
    *capture = (struct capture){0};
    return result;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *phGraphExec, CUgraph hGraph, unsigned long long flags)
{
    ENTER(NEEDS_CONTEXT);
    const CUresult result = check_object(hGraph, OBJECT_GRAPH);
    if (result)
        return result;
    if (flags)
        return complain(CUDA_ERROR_NOT_SUPPORTED, "flags are not emulated");
    *phGraphExec = add_object(OBJECT_EXECUTABLE, sizeof **phGraphExec);
    for (size_t i = 0; i < hGraph->work.count; i++)
        append_work(&(*phGraphExec)->work, &hGraph->work.items[i]);
    if (hGraph->work.count) /* the first kernel has nothing in the graph to overlap with */
        (*phGraphExec)->work.items[0].may_overlap = false;
    return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec hGraphExec, CUstream hStream)
{
    ENTER(NEEDS_CONTEXT);
    CUresult result = check_object(hGraphExec, OBJECT_EXECUTABLE);
    result = result ? result : check_stream(hStream);
    result = result ? result : check_not_capturing(hStream);
    for (size_t i = 0; !result && i < hGraphExec->work.count; i++)
        result = submit(hStream, &hGraphExec->work.items[i]);
    driver.tally.graph_launches += !result;
    return result;
}

CUresult cuGraphDestroy(CUgraph hGraph)
{
    ENTER(NEEDS_INIT | RELEASES);
    if (!is_object(hGraph, OBJECT_GRAPH))
        return complain(CUDA_ERROR_INVALID_VALUE, "no such graph");
    clear_work(&hGraph->work);
    remove_object(hGraph);
    return call.overrule;
}

CUresult cuGraphExecDestroy(CUgraphExec hGraphExec)
{
    ENTER(NEEDS_INIT | RELEASES);
    if (!is_object(hGraphExec, OBJECT_EXECUTABLE))
        return complain(CUDA_ERROR_INVALID_VALUE, "no such executable graph");
    clear_work(&hGraphExec->work);
    remove_object(hGraphExec);
    return call.overrule;
}
