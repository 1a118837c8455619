/* One HTTP request and its response. An exchange keeps its first refusal, so a handler reads all of a request's fields
 * and asks once whether it has failed. */
#ifndef TENON_TOOLS_SERVER_HTTP_EXCHANGE_H
#define TENON_TOOLS_SERVER_HTTP_EXCHANGE_H

#include "server/server.h"

/* Whose errors and streams a route's clients expect. */
enum style { OPENAI, ANTHROPIC, OLLAMA };

struct exchange {
    struct server *server;
    struct pool pool;
    int client; /* the socket */
    enum style style;
    const char *path;
    const char *rest;   /* what followed the route's prefix */
    const char *accept; /* the header, or "" */
    json_t *body;       /* an object; empty for a request without one */

    unsigned status;  /* 0 until it has failed */
    const char *code; /* for programs, such as "model_not_found"; or NULL */
    struct failure failure;

    const char *content_type;
    struct buffer output;

    /* Set for a stream: adds to `output`, and returns false after the last of it. */
    bool (*more)(struct exchange *exchange);
    void (*discard)(void *state);
    void *state;

    struct resident *resident;
    struct channel call;
    struct process errand;
};

/* Each returns false, and does nothing to an exchange that has failed already. */
bool refuse(struct exchange *exchange, unsigned status, const char *remedy, const char *format, ...) PRINTF_LIKE(4, 5);
bool refuse_field(struct exchange *exchange, const char *name, const char *why);

static inline bool has_failed(const struct exchange *exchange)
{
    return exchange->status != 0;
}

/* The error in the route's style. */
json_t *describe_error(struct exchange *exchange);

/* These take over `value`. */
void respond(struct exchange *exchange, json_t *value);

/* A server-sent event, with a name unless that is NULL; in Ollama's style, a line. */
void stream_json(struct exchange *exchange, const char *name, json_t *value);

/* Makes it a stream of the route's style. */
void begin_stream(struct exchange *exchange, bool (*more)(struct exchange *exchange));

/* `prefix` and 24 random characters. */
const char *fresh_id(struct exchange *exchange, const char *prefix);

/* Ends its work: the worker's channel closes, and the model may be unloaded. */
void exchange_let_go(struct exchange *exchange);
void exchange_free(struct exchange *exchange);

#endif
