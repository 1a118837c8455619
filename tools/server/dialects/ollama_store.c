/* POST /api/pull, POST /api/copy and DELETE /api/delete. */
#include "server/http/fields.h"
#include "server/http/routes.h"
#include "server/models/calls.h"
#include "store/store.h"

static const char *named_model(struct exchange *exchange)
{
    const json_t *name = field(exchange, exchange->body, "model", STRING);
    if (text_in(name).length == 0)
        name = field(exchange, exchange->body, "name", STRING);
    if (text_in(name).length == 0)
        refuse_field(exchange, "model", "is missing");
    return text_in(name).data;
}

static bool relay_progress(struct exchange *exchange)
{
    json_t *line = call_next(exchange, FOREVER);
    const bool goes_on = line && !field_is(line, "status", "success");
    stream_json(exchange, NULL, line ? line : describe_error(exchange));
    return goes_on;
}

void ollama_pull(struct exchange *exchange)
{
    const char *name = named_model(exchange);
    const bool is_insecure = flag_field(exchange, exchange->body, "insecure", false);
    const bool is_streamed = flag_field(exchange, exchange->body, "stream", true);
    if (has_failed(exchange) ||
        !errand_begin(exchange, pack("{s:s, s:s, s:b}", "task", "pull", "name", name, "insecure", is_insecure)))
        return;
    if (is_streamed) {
        begin_stream(exchange, relay_progress);
        return;
    }
    while (relay_progress(exchange))
        buffer_drop_start(&exchange->output, exchange->output.length);
    respond(exchange, pack("{s:s}", "status", "success"));
}

void ollama_copy(struct exchange *exchange)
{
    const char *source = text_in(required_field(exchange, exchange->body, "source", STRING)).data;
    const char *name = text_in(required_field(exchange, exchange->body, "destination", STRING)).data;
    const struct entry *entry = has_failed(exchange) ? NULL : find_model(exchange, source);
    if (entry && !store_copy(entry, name, &exchange->pool, &exchange->failure))
        exchange->status = 400;
}

void ollama_delete(struct exchange *exchange)
{
    const char *name = named_model(exchange);
    if (has_failed(exchange) || (!store_has(name, &exchange->pool) && !find_model(exchange, name)))
        return;
    if (!store_remove(list_models(exchange), name, &exchange->failure))
        exchange->status = 403;
}
