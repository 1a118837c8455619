#include "server/http/exchange.h"

#include <string.h>
#include <sys/random.h>

#define ID_LENGTH 24

bool refuse(struct exchange *exchange, unsigned status, const char *remedy, const char *format, ...)
{
    if (has_failed(exchange))
        return false;
    va_list arguments;
    va_start(arguments, format);
    const char *cause = pool_keep(&exchange->pool, format_list(format, arguments));
    va_end(arguments);
    exchange->status = status;
    return fail(&exchange->failure, remedy, "%s", cause);
}

bool refuse_field(struct exchange *exchange, const char *name, const char *why)
{
    return refuse(exchange, 400, "Correct the request.", "the field \"%s\" %s", name, why);
}

static const char *error_type(const struct exchange *exchange)
{
    switch (exchange->status) {
    case 401:
        return "authentication_error";
    case 403:
        return "permission_error";
    case 404:
        return "not_found_error";
    case 413:
        return "request_too_large";
    case 503:
        return "overloaded_error";
    default:
        return exchange->status < 500 ? "invalid_request_error" : "api_error";
    }
}

json_t *describe_error(struct exchange *exchange)
{
    const char *remedy = exchange->failure.remedy ? exchange->failure.remedy : "";
    json_t *message = string_of(text_of(pool_format(&exchange->pool, "%s; %s", exchange->failure.cause, remedy)));
    if (exchange->style == OLLAMA)
        return pack("{s:o}", "error", message);
    if (exchange->style == ANTHROPIC)
        return pack("{s:s, s:{s:s, s:o}, s:s}", "type", "error", "error", "type", error_type(exchange), "message",
                    message, "request_id", fresh_id(exchange, "req_"));
    return pack("{s:{s:o, s:s, s:n, s:s?}}", "error", "message", message, "type", error_type(exchange), "param", "code",
                exchange->code);
}

void respond(struct exchange *exchange, json_t *value)
{
    exchange->content_type = "application/json; charset=utf-8";
    buffer_drop_start(&exchange->output, exchange->output.length);
    buffer_append_json(&exchange->output, value);
    json_decref(value);
}

void stream_json(struct exchange *exchange, const char *name, json_t *value)
{
    const bool is_event = exchange->style != OLLAMA;
    if (is_event && name)
        buffer_print(&exchange->output, "event: %s\n", name);
    if (is_event)
        buffer_print(&exchange->output, "data: ");
    buffer_append_json(&exchange->output, value);
    buffer_print(&exchange->output, is_event ? "\n\n" : "\n");
    json_decref(value);
}

void begin_stream(struct exchange *exchange, bool (*more)(struct exchange *exchange))
{
    exchange->content_type = exchange->style == OLLAMA ? "application/x-ndjson" : "text/event-stream";
    exchange->more = more;
}

const char *fresh_id(struct exchange *exchange, const char *prefix)
{
    static const char characters[] = "0123456789abcdefghijklmnopqrstuv";
    unsigned char bytes[ID_LENGTH + 1] = {0};
    while (getrandom(bytes, ID_LENGTH, 0) < 0)
        continue;
    for (size_t i = 0; i < ID_LENGTH; i++)
        bytes[i] = (unsigned char)characters[bytes[i] % strlen(characters)];
    return pool_format(&exchange->pool, "%s%s", prefix, (char *)bytes);
}

void exchange_let_go(struct exchange *exchange)
{
    channel_close(&exchange->call);
    process_stop(&exchange->errand);
    if (exchange->resident)
        residents_release(&exchange->server->residents, exchange->resident);
    exchange->resident = NULL;
}

void exchange_free(struct exchange *exchange)
{
    exchange_let_go(exchange);
    if (exchange->discard)
        exchange->discard(exchange->state);
    buffer_free(&exchange->output);
    failure_clear(&exchange->failure);
    pool_free(&exchange->pool);
}
