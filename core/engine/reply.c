/* The host's handle on a job. */
#include <tenon/reply.h>

#include "engine/context.h"
#include "engine/results.h"
#include "sdk/os/memory.h"

struct tenon_reply {
    tenon_context *context;
    struct job job;
    atomic_bool is_being_read;
    struct queued_event *current;
    tenon_event done;
};

/* `message` is NULL, or one more for the request's. */
static tenon_status prepare(tenon_reply *reply, const char *request, uint64_t request_len, const char *message,
                            uint64_t message_len, tenon_fault *fault)
{
    json_t *json = NULL;
    TENON_TRY(request_parse(request, request_len, &json, fault));
    tenon_status status = message ? request_add_message(json, message, message_len, fault) : TENON_OK;
    if (status == TENON_OK)
        status = generation_start(&reply->job.generation, reply->context, json, fault);
    json_decref(json);
    return status;
}

static tenon_status start(tenon_context *context, const char *request, uint64_t request_len, const char *message,
                          uint64_t message_len, tenon_reply **started, tenon_fault *fault)
{
    tenon_reply *reply = tenon_allocate(1, sizeof *reply);
    if (!reply)
        return tenon_fail_memory(fault, "a reply");
    reply->context = context;
    const tenon_status status = prepare(reply, request, request_len, message, message_len, fault);
    if (status != TENON_OK) {
        generation_free(&reply->job.generation);
        tenon_free(reply);
        return status;
    }
    context->references++;
    scheduler_submit(&context->scheduler, &reply->job);
    *started = reply;
    return TENON_OK;
}

tenon_status tenon_reply_start(tenon_context *context, const char *request, uint64_t request_len, tenon_reply **reply,
                               tenon_error **error)
{
    if (reply)
        *reply = NULL;
    if (!context || !request || !reply)
        return refuse_null(__func__, error);
    tenon_fault fault = {0};
    return conclude(start(context, request, request_len, NULL, 0, reply, &fault), &fault, error);
}

tenon_status tenon_ask(tenon_context *context, const char *message, uint64_t message_len, const char *request,
                       uint64_t request_len, tenon_reply **reply, tenon_error **error)
{
    if (reply)
        *reply = NULL;
    if (!context || !message || (!request && request_len > 0) || !reply)
        return refuse_null(__func__, error);
    if (!request) {
        request = "{}";
        request_len = 2;
    }
    tenon_fault fault = {0};
    return conclude(start(context, request, request_len, message, message_len, reply, &fault), &fault, error);
}

static tenon_status read_event(tenon_reply *reply, const tenon_event **event, tenon_fault *fault)
{
    TENON_TRY(model_refuse_callback(reply->context->model, fault));
    tenon_free(reply->current);
    reply->current = scheduler_await(&reply->context->scheduler, &reply->job);
    if (reply->current) {
        *event = &reply->current->event;
        return TENON_OK;
    }
    if (reply->job.failure.code != TENON_OK) {
        *fault = reply->job.failure;
        return fault->code;
    }
    reply->done = generation_done(&reply->job.generation);
    *event = &reply->done;
    return TENON_OK;
}

tenon_status tenon_reply_next(tenon_reply *reply, const tenon_event **event, tenon_error **error)
{
    if (event)
        *event = NULL;
    if (!reply || !event)
        return refuse_null(__func__, error);
    tenon_fault fault = {0};
    if (atomic_exchange(&reply->is_being_read, true))
        return conclude(tenon_fail(&fault, TENON_ERR_BUSY, "read each reply from one thread at a time",
                                   "another call is waiting for this reply's next event"),
                        &fault, error);
    const tenon_status status = read_event(reply, event, &fault);
    reply->is_being_read = false;
    return conclude(status, &fault, error);
}

void tenon_reply_cancel(tenon_reply *reply)
{
    if (reply)
        reply->job.cancelled = true;
}

void tenon_reply_free(tenon_reply *reply)
{
    if (!reply)
        return;
    scheduler_withdraw(&reply->context->scheduler, &reply->job);
    tenon_free(reply->current);
    events_free(&reply->job.ready);
    generation_free(&reply->job.generation);
    tenon_context_free(reply->context);
    tenon_free(reply);
}
