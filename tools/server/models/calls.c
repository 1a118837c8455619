#include "server/models/calls.h"

#include <math.h>
#include <string.h>

#include <tenon/base.h>

#include "common/clock.h"
#include "server/http/fields.h"

#define CLIENT_LEFT 499

struct catalog *list_models(struct exchange *exchange)
{
    const struct server *server = exchange->server;
    struct catalog *catalog = pool_allocate(&exchange->pool, 1, sizeof *catalog);
    catalog->pool = &exchange->pool;
    for (const struct entry *given = server->given.first; given; given = given->next)
        catalog_add(catalog, *given);
    catalog_scan(catalog, server->options->model_folders.list, server->options->model_folders.count);
    return catalog;
}

static const struct entry *find_given(const struct server *server, const char *name)
{
    const struct entry *entry = catalog_find(&server->given, name);
    for (const struct entry *given = server->given.first; given && !entry; given = given->next) {
        const char *slash = strrchr(given->path, '/');
        if (strcmp(given->path, name) == 0 || (slash && strcmp(slash + 1, name) == 0))
            entry = given;
    }
    return *name ? entry : server->given.first;
}

const struct entry *find_model(struct exchange *exchange, const char *name)
{
    const struct catalog *given = &exchange->server->given;
    const struct entry *entry = find_given(exchange->server, name);
    if (entry)
        return entry;
    struct catalog *catalog = list_models(exchange);
    entry = *name || catalog->first != catalog->last ? catalog_resolve(catalog, name) : catalog->first;
    if (!entry && given->first == given->last && exchange->style != OLLAMA)
        entry = given->first;
    if (!entry && !*name)
        refuse_field(exchange, "model", "is missing");
    if (!entry && !has_failed(exchange)) {
        exchange->code = "model_not_found";
        refuse(exchange, 404, "/v1/models lists the names, and `tenon pull` downloads more.",
               "model \"%.200s\" not found", name);
    }
    return entry;
}

const struct entry *requested_model(struct exchange *exchange)
{
    const json_t *name = field(exchange, exchange->body, "model", STRING);
    if (text_in(name).length == 0 && exchange->style == OLLAMA)
        name = field(exchange, exchange->body, "name", STRING);
    return has_failed(exchange) ? NULL : find_model(exchange, text_in(name).data);
}

bool read_keep_alive(struct exchange *exchange, double *seconds)
{
    const json_t *value = field(exchange, exchange->body, "keep_alive", STRING | INTEGER | REAL);
    *seconds = !value ? NAN : json_number_value(value) < 0 ? INFINITY : json_number_value(value);
    if (json_is_string(value) && !read_duration(json_string_value(value), seconds))
        refuse_field(exchange, "keep_alive", "must be seconds, or a time such as \"5m\"");
    return !has_failed(exchange);
}

bool hold_model(struct exchange *exchange, const struct entry *entry)
{
    double keep_alive = NAN;
    if (!entry || !read_keep_alive(exchange, &keep_alive))
        return false;
    const enum acquisition result = residents_acquire(&exchange->server->residents, entry, exchange->client, keep_alive,
                                                      &exchange->resident, &exchange->failure);
    exchange->status = result == ACQUIRED ? 0 : result == NO_ROOM_YET ? 503 : 500;
    return result == ACQUIRED;
}

bool call_begin(struct exchange *exchange, json_t *question)
{
    channel_close(&exchange->call);
    exchange->call.socket = channel_branch(&exchange->resident->process.control);
    channel_send(&exchange->call, question);
    return exchange->call.socket != NO_SOCKET ||
           refuse(exchange, 503, "Try again, or raise the server's limit on open files.", "too many files are open");
}

bool errand_begin(struct exchange *exchange, json_t *task)
{
    if (!process_start(&exchange->errand, exchange->server->options->words, task, &exchange->failure))
        exchange->status = 503;
    return !has_failed(exchange);
}

static void take_error(struct exchange *exchange, const json_t *message)
{
    const char *cause = string_field(message, "cause");
    const json_int_t code = integer_field(message, "code");
    const bool is_requests_fault =
        code == TENON_ERR_INVALID || code == TENON_ERR_UNSUPPORTED || code == TENON_ERR_LIMIT;
    if (code == TENON_ERR_LIMIT && strstr(cause, "context"))
        exchange->code = "context_length_exceeded";
    refuse(exchange, is_requests_fault ? 400 : 500, string_field(message, "remedy"), "%s", cause);

    /* A driver that has faulted stays unusable until its process starts again. */
    if (code == TENON_ERR_DEVICE && exchange->resident)
        residents_retire(&exchange->server->residents, exchange->resident);
}

json_t *call_next(struct exchange *exchange, int milliseconds)
{
    if (has_failed(exchange))
        return NULL;
    json_t *message = NULL;
    struct channel *channel = exchange->resident ? &exchange->call : &exchange->errand.control;
    const enum news news = channel_receive(channel, exchange->client, milliseconds, &message);
    if (news == NEWS_CLIENT_LEFT) {
        refuse(exchange, CLIENT_LEFT, "Keep the connection open.", "the client has left");
    } else if (news == NEWS_CLOSED && exchange->resident) {
        residents_explain_loss(&exchange->server->residents, exchange->resident, &exchange->failure);
        exchange->status = 500;
    } else if (news == NEWS_CLOSED) {
        refuse(exchange, 500, "Try again.", "the process for this request ended: %s",
               process_fate(&exchange->errand, &exchange->pool));
    } else if (field_is(message, "kind", "error")) {
        take_error(exchange, message);
        json_decref(message);
        return NULL;
    }
    return message;
}

json_t *ask_model(struct exchange *exchange, json_t *question)
{
    if (!exchange->resident && !hold_model(exchange, requested_model(exchange))) {
        json_decref(question);
        return NULL;
    }
    return call_begin(exchange, question) ? pool_json(&exchange->pool, call_next(exchange, FOREVER)) : NULL;
}
