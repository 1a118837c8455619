/* The one kind of request behind every dialect, which reads its wire format into one. */
#ifndef TENON_TOOLS_SERVER_GENERATION_ORDER_H
#define TENON_TOOLS_SERVER_GENERATION_ORDER_H

#include "server/http/exchange.h"
#include "store/catalog.h"

#define MOST_CHOICES 1024

struct order {
    json_t *request; /* the library's (docs/requests.md) */
    json_t *extras;  /* for the worker: "images" in base64, "context_length", "echo", "history", "marker" */
    json_t *prompts; /* if set, each is answered in turn */
    size_t repeats;  /* how many answers each prompt gets */
    bool is_streamed;
};

struct order new_order(struct exchange *exchange);

/* Adds a picture, and returns the part that stands for it. `source` is base64, or a data: URL of that. */
json_t *order_image(struct exchange *exchange, struct order *order, const char *field_name, const json_t *source,
                    bool is_url);

/* What the request leaves open is as the model was stored. */
void apply_stored_settings(const struct order *order, const struct entry *entry);

#endif
