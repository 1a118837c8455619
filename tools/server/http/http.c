#include "server/http/http.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include <microhttpd.h>

#include "cli/terminal.h"
#include "common/clock.h"
#include "server/http/guards.h"
#include "server/http/routes.h"

#define MOST_CONNECTIONS 4096U
#define STACK_BYTES ((size_t)1 << 20)
#define BLOCK_BYTES 16384

/* An upload may take longer than the timeout, so long as it keeps up this pace. */
#define LEAST_BYTES_PER_SECOND 16384.0

#define PAGE_POLICY "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'"

struct visit {
    struct exchange exchange;
    struct MHD_Connection *connection;
    const struct route *route;
    const char *origin; /* once it is allowed */
    struct buffer upload;
    size_t sent; /* of the exchange's output */
    bool is_counted;
    bool has_ended; /* the stream */
};

static const char *header(const struct visit *visit, const char *name)
{
    return MHD_lookup_connection_value(visit->connection, MHD_HEADER_KIND, name);
}

static struct deadline *deadline_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static int socket_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

/* Only the client's slowness counts, not the model's. */
static void await_client(struct visit *visit, bool awaits)
{
    const double timeout = visit->exchange.server->timeout;
    deadline_of(visit->connection)->due = awaits ? clock_seconds() + timeout : INFINITY;
}

static void stop_counting(struct visit *visit)
{
    exchange_let_go(&visit->exchange);
    visit->exchange.server->at_work -= visit->is_counted;
    visit->is_counted = false;
}

static void note_failure(struct exchange *exchange)
{
    if (exchange->status != 500)
        return;
    exchange->server->counters.failures++;
    print_notice("%s failed: %s", exchange->path, exchange->failure.cause);
}

static ssize_t read_output(void *user, uint64_t position, char *to, size_t room)
{
    (void)position;
    struct visit *visit = user;
    struct exchange *exchange = &visit->exchange;
    await_client(visit, false);
    while (visit->sent == exchange->output.length && exchange->more && !visit->has_ended) {
        buffer_drop_start(&exchange->output, visit->sent);
        visit->sent = 0;
        visit->has_ended = !exchange->more(exchange);
        if (visit->has_ended) {
            exchange_let_go(exchange);
            note_failure(exchange);
        }
    }
    await_client(visit, true);
    const size_t count = MIN(room, exchange->output.length - visit->sent);
    if (count == 0)
        return MHD_CONTENT_READER_END_OF_STREAM;
    memcpy(to, exchange->output.data + visit->sent, count);
    visit->sent += count;
    return (ssize_t)count;
}

static void add_headers(const struct visit *visit, struct MHD_Response *response)
{
    const struct exchange *exchange = &visit->exchange;
    const char *asked = header(visit, "Access-Control-Request-Headers");
    const char *const headers[][2] = {
        {"Content-Type", exchange->content_type},
        {"Cache-Control", "no-store"},
        {"X-Content-Type-Options", "nosniff"},
        {"Content-Security-Policy", PAGE_POLICY},
        {"X-Accel-Buffering", exchange->more ? "no" : NULL},
        {"Retry-After", exchange->status == 503 ? "1" : NULL},
        {"WWW-Authenticate", exchange->status == 401 ? "Bearer" : NULL},
        {"Vary", "Origin"},
        {"Access-Control-Allow-Origin", visit->origin},
        {"Access-Control-Allow-Methods", visit->origin && !visit->route ? "GET, POST, DELETE" : NULL},
        {"Access-Control-Allow-Headers", visit->origin ? asked : NULL},
    };
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        if (headers[i][1])
            MHD_add_response_header(response, headers[i][0], headers[i][1]);
    }
}

static enum MHD_Result send_response(struct visit *visit)
{
    struct exchange *exchange = &visit->exchange;
    if (has_failed(exchange)) {
        exchange->more = NULL;
        note_failure(exchange);
        respond(exchange, describe_error(exchange));
    }
    if (!exchange->more)
        exchange_let_go(exchange);
    await_client(visit, true);
    const uint64_t length = exchange->more ? MHD_SIZE_UNKNOWN : exchange->output.length;
    struct MHD_Response *response = MHD_create_response_from_callback(length, BLOCK_BYTES, read_output, visit, NULL);
    if (!response)
        return MHD_NO;
    add_headers(visit, response);
    const unsigned status = has_failed(exchange) ? exchange->status : visit->route ? 200 : 204;
    const enum MHD_Result result = MHD_queue_response(visit->connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static void join_queue(struct visit *visit)
{
    struct server *server = visit->exchange.server;
    visit->is_counted = true;
    if (++server->at_work > server->most_queued)
        refuse(&visit->exchange, 503, "Try again shortly.", "%u requests are at work or waiting", server->most_queued);
    if (server->is_draining)
        refuse(&visit->exchange, 503, "Try again, or try another replica.", "the server is shutting down");
}

/* All that the headers decide. A preflight is left without a route. */
static void admit(struct visit *visit, const char *method)
{
    struct exchange *exchange = &visit->exchange;
    const char *host = header(visit, "Host");
    if (!check_host(exchange, host) || !check_origin(exchange, header(visit, "Origin"), host))
        return;
    visit->origin = header(visit, "Origin");
    if (strcmp(method, "OPTIONS") == 0)
        return;
    visit->route = find_route(exchange, method);
    if (visit->route && visit->route->access != OPEN)
        check_key(exchange, header(visit, "Authorization"), header(visit, "x-api-key"));
    if (header(visit, "Content-Length"))
        check_body_size(exchange, strtoull(header(visit, "Content-Length"), NULL, 10));
    if (visit->route && visit->route->access == QUEUED && !has_failed(exchange))
        join_queue(visit);
}

static struct visit *begin_visit(struct server *server, struct MHD_Connection *connection, const char *path)
{
    struct visit *visit = must_have(calloc(1, sizeof *visit));
    visit->connection = connection;
    struct exchange *exchange = &visit->exchange;
    *exchange = (struct exchange){.server = server, .client = socket_of(connection), .call = {.socket = NO_SOCKET}};
    exchange->path = pool_format(&exchange->pool, "%s", path);
    exchange->accept = header(visit, "Accept") ? header(visit, "Accept") : "";
    server->counters.requests++;
    return visit;
}

/* The body of a refused request is read and dropped, since many clients hear nothing until they have sent it. */
static enum MHD_Result take_upload(struct visit *visit, const char *bytes, size_t *count)
{
    struct deadline *deadline = deadline_of(visit->connection);
    if (!has_failed(&visit->exchange) && check_body_size(&visit->exchange, visit->upload.length + *count)) {
        buffer_append(&visit->upload, bytes, *count);
        deadline->due = deadline->due + (double)*count / LEAST_BYTES_PER_SECOND;
    }
    *count = 0;
    return MHD_YES;
}

static void handle(struct visit *visit)
{
    struct exchange *exchange = &visit->exchange;
    await_client(visit, false);
    if (strcmp(visit->route->method, "GET") == 0) {
        const char *model = MHD_lookup_connection_value(visit->connection, MHD_GET_ARGUMENT_KIND, "model");
        exchange->body = pool_json(&exchange->pool, pack("{s:o}", "model", string_of(text_of(model ? model : ""))));
    } else {
        parse_body(exchange, buffer_text(&visit->upload));
    }
    buffer_free(&visit->upload);
    if (!has_failed(exchange))
        visit->route->handle(exchange);
}

static enum MHD_Result take_request(void *server, struct MHD_Connection *connection, const char *path,
                                    const char *method, const char *version, const char *bytes, size_t *count,
                                    void **state)
{
    (void)version;
    struct visit *visit = *state;
    if (!visit) {
        *state = visit = begin_visit(server, connection, path);
        admit(visit, method);
        const bool spares_body = visit->exchange.status == 413 || header(visit, "Expect");
        return has_failed(&visit->exchange) && spares_body ? send_response(visit) : MHD_YES;
    }
    if (*count > 0)
        return take_upload(visit, bytes, count);
    if (visit->route && !has_failed(&visit->exchange))
        handle(visit);
    return send_response(visit);
}

static void end_visit(void *server, struct MHD_Connection *connection, void **state,
                      enum MHD_RequestTerminationCode reason)
{
    (void)server;
    (void)connection;
    (void)reason;
    struct visit *visit = *state;
    if (!visit)
        return;
    await_client(visit, true);
    stop_counting(visit);
    exchange_free(&visit->exchange);
    buffer_free(&visit->upload);
    free(visit);
    *state = NULL;
}

static void watch_connection(void *user, struct MHD_Connection *connection, void **deadline,
                             enum MHD_ConnectionNotificationCode change)
{
    struct server *server = user;
    if (change == MHD_CONNECTION_NOTIFY_STARTED)
        *deadline = deadlines_add(&server->deadlines, socket_of(connection), clock_seconds() + server->timeout);
    else
        deadlines_remove(&server->deadlines, *deadline);
}

struct MHD_Daemon *http_start(struct server *server, int listener)
{
    return MHD_start_daemon(MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL,
                            take_request, server, MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_CONNECTION_LIMIT,
                            MOST_CONNECTIONS, MHD_OPTION_THREAD_STACK_SIZE, STACK_BYTES, MHD_OPTION_NOTIFY_COMPLETED,
                            end_visit, server, MHD_OPTION_NOTIFY_CONNECTION, watch_connection, server, MHD_OPTION_END);
}

void http_stop(struct server *server, struct MHD_Daemon *daemon)
{
    deadlines_enforce(&server->deadlines, INFINITY);
    MHD_stop_daemon(daemon);
}
