/* The host's handle on a job. */
#include <tenon/image.h>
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

struct question {
    const char *request;
    uint64_t request_len;
    const char *message; /* NULL, or one more for the request's */
    uint64_t message_len;
    tenon_image *const *images;
    uint32_t image_count;
};

static tenon_status prepare(tenon_reply *reply, const struct question *question, tenon_fault *fault)
{
    struct generation *generation = &reply->job.generation;
    TENON_TRY(attachments_take(&generation->attachments, reply->context->model, question->images, question->image_count,
                               fault));
    json_t *json = NULL;
    TENON_TRY(request_parse(question->request, question->request_len, &json, fault));
    tenon_status status =
        question->message ? request_add_message(json, question->message, question->message_len, fault) : TENON_OK;
    if (status == TENON_OK)
        status = generation_start(generation, reply->context, json, fault);
    json_decref(json);
    return status;
}

static tenon_status start(tenon_context *context, const struct question *question, tenon_reply **started,
                          tenon_fault *fault)
{
    tenon_reply *reply = tenon_allocate(1, sizeof *reply);
    if (!reply)
        return tenon_fail_memory(fault, "a reply");
    reply->context = context;
    const tenon_status status = prepare(reply, question, fault);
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
    const struct question question = {.request = request, .request_len = request_len};
    tenon_fault fault = {0};
    return conclude(start(context, &question, reply, &fault), &fault, error);
}

tenon_status tenon_reply_start_with_images(tenon_context *context, const char *request, uint64_t request_len,
                                           tenon_image *const *images, uint32_t image_count, tenon_reply **reply,
                                           tenon_error **error)
{
    if (reply)
        *reply = NULL;
    if (!context || !request || (!images && image_count > 0) || !reply)
        return refuse_null(__func__, error);
    const struct question question = {
        .request = request, .request_len = request_len, .images = images, .image_count = image_count};
    tenon_fault fault = {0};
    return conclude(start(context, &question, reply, &fault), &fault, error);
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
    const struct question question = {
        .request = request, .request_len = request_len, .message = message, .message_len = message_len};
    tenon_fault fault = {0};
    return conclude(start(context, &question, reply, &fault), &fault, error);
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
