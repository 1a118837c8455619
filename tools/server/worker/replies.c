/* A reply, from the server's question to its last event. */
#include <math.h>
#include <poll.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>

#include "common/clock.h"
#include "server/worker/worker.h"

/* JSON has no infinity. */
#define LEAST_LOGPROB (-9999.0)

struct relay {
    struct question *question;
    tenon_reply *reply;
    json_t *echo;    /* the prompt's text, if that starts the answer */
    json_t *history; /* the ids of the prompt, if the whole conversation's are wanted */
    json_t *plan;    /* the context's, if the request asked for a length */
    struct buffer text;
    double started;
    double first_event;
};

/* The weights stay, and the replies under way keep the old context alive. If no longer one fits, the old one serves:
 * clients send large wishes with short prompts, and a prompt that is too long is still refused with both counts. */
static void lengthen_context(struct job *job, uint32_t length)
{
    tenon_context_options options = reply_context_options(job);
    options.length = length;
    tenon_context *longer = NULL;
    if (tenon_context_length(job->context) >= length ||
        tenon_context_create(job->model, &options, &longer, NULL) != TENON_OK)
        return;
    tenon_context_free(job->context);
    job->context = longer;
}

/* Beyond the trained length, or the server's -c, a wish is cut to that. */
static void meet_context_wish(struct relay *relay, json_int_t wish, json_t *request)
{
    struct worker *worker = relay->question->worker;
    if (wish <= 0)
        return;
    const json_int_t fixed = worker->job->options.context.value;
    const json_int_t most = fixed > 0 ? fixed : tenon_model_trained_length(worker->job->model);
    const uint32_t length = (uint32_t)MIN(wish, most > 0 ? most : INT32_MAX);
    set_field(request, "context_length", json_integer(length));
    pthread_rwlock_wrlock(&worker->context_lock);
    lengthen_context(worker->job, length);
    tenon_text *plan = NULL;
    if (tenon_context_plan(worker->job->context, &plan, NULL) == TENON_OK)
        relay->plan = pool_json(&relay->question->pool, parsed_report(plan));
    pthread_rwlock_unlock(&worker->context_lock);
}

/* Ollama's "context": the ids of the conversation so far, which the new turn's follow. */
static bool follow_history(struct relay *relay, json_t *request)
{
    struct question *question = relay->question;
    json_t *earlier = json_object_get(question->message, "history");
    if (!earlier)
        return true;
    json_t *turn = json_object_get(preview(question, request), "tokens");
    const json_t *start =
        turn ? pool_json(&question->pool, tokenized(question, text_of(""), TENON_TEXT_ADD_BOS)) : NULL;
    if (!start)
        return false;
    const bool continues = json_array_size(earlier) > 0;
    if (continues && json_array_size(start) > 0 && json_equal(json_array_get(start, 0), json_array_get(turn, 0)))
        json_array_remove(turn, 0);
    json_array_extend(earlier, turn);
    relay->history = earlier;
    if (continues) {
        static const char *const templates_own[] = {"messages", "chat_template_kwargs", "reasoning_effort"};
        for (size_t i = 0; i < COUNT_OF(templates_own); i++)
            json_object_del(request, templates_own[i]);
        set_field(request, "prompt", json_copy(earlier));
    }
    return true;
}

static bool prepare_echo(struct relay *relay, const json_t *request)
{
    struct question *question = relay->question;
    json_t *prompt = json_object_get(request, "prompt");
    if (!field_is_true(question->message, "echo"))
        return true;
    relay->echo = json_is_string(prompt) ? prompt : pool_json(&question->pool, detokenized(question, prompt));
    return relay->echo != NULL;
}

/* Puts the model's own placeholder where the dialect's marker stands. */
static void place_images(const struct question *question, json_t *request)
{
    const struct text marker = text_in(json_object_get(question->message, "marker"));
    if (marker.length == 0)
        return;
    struct text rest = text_in(json_object_get(request, "prompt"));
    struct buffer prompt = {0};
    for (const char *found; (found = memmem(rest.data, rest.length, marker.data, marker.length));) {
        const size_t before = (size_t)(found - rest.data);
        buffer_append(&prompt, rest.data, before);
        buffer_print(&prompt, "%s", tenon_model_image_placeholder(question->worker->job->model));
        rest = (struct text){found + marker.length, rest.length - before - marker.length};
    }
    buffer_append(&prompt, rest.data, rest.length);
    set_field(request, "prompt", string_of(buffer_text(&prompt)));
    buffer_free(&prompt);
}

static bool start(struct relay *relay)
{
    struct question *question = relay->question;
    struct worker *worker = question->worker;
    json_t *request = json_object_get(question->message, "request");
    if (tenon_model_logit_count(worker->job->model) == 0)
        return send_error(&question->channel, TENON_ERR_UNSUPPORTED, "this model only makes embeddings",
                          "Ask it for those, or name another model.");
    place_images(question, request);
    meet_context_wish(relay, integer_field(question->message, "context_length"), request);
    struct pictures pictures = {0};
    bool is_started =
        follow_history(relay, request) && prepare_echo(relay, request) && decode_pictures(question, &pictures);
    if (is_started) {
        const struct text text = request_text(question, request);
        pthread_rwlock_rdlock(&worker->context_lock);
        const tenon_status status =
            tenon_reply_start_with_images(worker->job->context, text.data, text.length, pictures.list, pictures.count,
                                          &relay->reply, &question->error);
        pthread_rwlock_unlock(&worker->context_lock);
        is_started = passes(question, status);
    }
    free_pictures(&pictures);
    return is_started;
}

static json_t *scored_token(const tenon_vocab *vocab, int32_t id, float logprob)
{
    json_t *token = describe_token(vocab, id);
    set_field(token, "logprob", json_real(fmax(logprob, LEAST_LOGPROB)));
    return token;
}

static json_t *token_message(const struct relay *relay, const tenon_event *event)
{
    const tenon_vocab *vocab = relay->question->worker->vocab;
    json_t *message = scored_token(vocab, event->token, event->logprob);
    json_t *top = pack("[]");
    for (uint64_t i = 0; i < event->top_count; i++)
        add_item(top, scored_token(vocab, event->top_tokens[i], event->top_logprobs[i]));
    set_field(message, "top", top);
    set_field(message, "kind", json_string("token"));
    return message;
}

static json_t *last_message(struct relay *relay, const tenon_event *event)
{
    json_t *written = relay->history ? tokenized(relay->question, buffer_text(&relay->text), 0) : NULL;
    json_array_extend(relay->history, written);
    json_decref(written);
    return pack("{s:s, s:i, s:o, s:i, s:i, s:i, s:i, s:i, s:i, s:i, s:f, s:f, s:O*}", "kind", "done", "finish",
                event->finish, "text", string_of((struct text){event->text, event->text_len}), "prompt",
                event->prompt_tokens, "cached", event->cached_tokens, "cut", event->cut_tokens, "generated",
                event->generated_tokens, "reasoning", event->reasoning_tokens, "drafted", event->drafted_tokens,
                "accepted", event->accepted_tokens, "prompt_seconds", relay->first_event - relay->started,
                "generated_seconds", clock_seconds() - relay->first_event, "history", relay->history);
}

/* NULL for an event that the server has no use for. */
static json_t *message_for(struct relay *relay, const tenon_event *event)
{
    const struct text text = {event->text, event->text_len};
    switch (event->kind) {
    case TENON_EVENT_TEXT:
        buffer_append(&relay->text, text.data, relay->history ? text.length : 0);
        return text.length > 0 ? pack("{s:s, s:o}", "kind", "text", "text", string_of(text)) : NULL;
    case TENON_EVENT_REASONING:
        return text.length > 0 ? pack("{s:s, s:o}", "kind", "reasoning", "text", string_of(text)) : NULL;
    case TENON_EVENT_TOOL_CALL:
        return pack("{s:s, s:o, s:o}", "kind", "call", "text", string_of(text), "tool",
                    string_of(text_of(event->tool_name)));
    case TENON_EVENT_TOKEN:
    case TENON_EVENT_PROMPT_TOKEN:
        return token_message(relay, event);
    case TENON_EVENT_DONE:
        return last_message(relay, event);
    default:
        return NULL;
    }
}

static void send_opening(struct relay *relay, const tenon_event *first)
{
    const struct channel *channel = &relay->question->channel;
    relay->first_event = clock_seconds();
    channel_send(channel, pack("{s:s, s:O*, s:i, s:i}", "kind", "prompt", "plan", relay->plan, "prompt",
                               first->prompt_tokens, "cached", first->cached_tokens));
    if (relay->echo)
        channel_send(channel, pack("{s:s, s:O}", "kind", "text", "text", relay->echo));
}

static void send_events(struct relay *relay)
{
    struct question *question = relay->question;
    const tenon_event *event = NULL;
    while (passes(question, tenon_reply_next(relay->reply, &event, &question->error))) {
        if (relay->first_event == 0)
            send_opening(relay, event);
        json_t *message = message_for(relay, event);
        if ((message && !channel_send(&question->channel, message)) || event->kind == TENON_EVENT_DONE)
            return;
    }
}

/* The server closes the channel when its client leaves, and the reply's own thread may be waiting or computing. */
static void *cancel_at_hang_up(void *user)
{
    const struct relay *relay = user;
    while (poll(&(struct pollfd){.fd = relay->question->channel.socket, .events = POLLRDHUP}, 1, FOREVER) <= 0)
        continue;
    tenon_reply_cancel(relay->reply);
    return NULL;
}

void answer_reply(struct question *question)
{
    struct relay relay = {.question = question, .started = clock_seconds()};
    if (!start(&relay))
        return;
    pthread_t watcher;
    const bool is_watched = pthread_create(&watcher, NULL, cancel_at_hang_up, &relay) == 0;
    send_events(&relay);
    shutdown(question->channel.socket, SHUT_RD);
    if (is_watched)
        pthread_join(watcher, NULL);
    tenon_reply_free(relay.reply);
    buffer_free(&relay.text);
}
