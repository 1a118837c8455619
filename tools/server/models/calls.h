/* An exchange's dealings with a model: finding it, loading it, and talking to its worker. */
#ifndef TENON_TOOLS_SERVER_MODELS_CALLS_H
#define TENON_TOOLS_SERVER_MODELS_CALLS_H

#include "server/http/exchange.h"

/* The MODELs of the command line, and then all that `tenon list` shows. */
struct catalog *list_models(struct exchange *exchange);

/* NULL, with a 404, if there is none of that name. A server that was given one MODEL takes any name for it, except in
 * Ollama's style, whose clients pull what is missing. */
const struct entry *find_model(struct exchange *exchange, const char *name);

/* The one in the body's "model". */
const struct entry *requested_model(struct exchange *exchange);

/* The body's "keep_alive", or NAN. */
bool read_keep_alive(struct exchange *exchange, double *seconds);

/* Loads it if need be, and holds it for the exchange. `entry` is NULL after a failure. */
bool hold_model(struct exchange *exchange, const struct entry *entry);

/* Sends the held model a question, which it takes over, in place of any earlier one. */
bool call_begin(struct exchange *exchange, json_t *question);

/* Runs a task that needs no model in a process of its own, whose messages come like a call's. */
bool errand_begin(struct exchange *exchange, json_t *task);

/* The next message, for json_decref(). NULL after `milliseconds` of silence, or if the exchange has failed. */
json_t *call_next(struct exchange *exchange, int milliseconds);

/* The requested model's one answer to a question, kept by the pool; NULL if the exchange has failed. */
json_t *ask_model(struct exchange *exchange, json_t *question);

#endif
