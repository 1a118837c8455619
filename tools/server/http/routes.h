/* Every route, and its handler. */
#ifndef TENON_TOOLS_SERVER_HTTP_ROUTES_H
#define TENON_TOOLS_SERVER_HTTP_ROUTES_H

#include "server/http/exchange.h"

enum access {
    OPEN,   /* needs no key */
    KEYED,  /* answers at once */
    QUEUED, /* also counts against the queue, and is refused while the server drains */
};

struct route {
    const char *method; /* GET stands for HEAD too */
    const char *path;   /* one that ends in a slash and a star is a prefix */
    enum style style;
    enum access access;
    void (*handle)(struct exchange *exchange);
};

/* Sets the exchange's style and `rest`. NULL, with a 404 or a 405, if there is none. */
const struct route *find_route(struct exchange *exchange, const char *method);

void openai_chat(struct exchange *exchange);
void openai_completions(struct exchange *exchange);
void openai_responses(struct exchange *exchange);
void openai_embeddings(struct exchange *exchange);
void openai_models(struct exchange *exchange);
void openai_model(struct exchange *exchange);

void anthropic_messages(struct exchange *exchange);
void anthropic_count_tokens(struct exchange *exchange);

void ollama_chat(struct exchange *exchange);
void ollama_generate(struct exchange *exchange);
void ollama_embed(struct exchange *exchange);
void ollama_embeddings(struct exchange *exchange);
void ollama_tags(struct exchange *exchange);
void ollama_ps(struct exchange *exchange);
void ollama_show(struct exchange *exchange);
void ollama_version(struct exchange *exchange);
void ollama_pull(struct exchange *exchange);
void ollama_copy(struct exchange *exchange);
void ollama_delete(struct exchange *exchange);

void llama_completion(struct exchange *exchange);
void llama_tokenize(struct exchange *exchange);
void llama_detokenize(struct exchange *exchange);
void llama_apply_template(struct exchange *exchange);
void llama_props(struct exchange *exchange);

void report_health(struct exchange *exchange);
void report_metrics(struct exchange *exchange);
void report_devices(struct exchange *exchange);
void report_residents(struct exchange *exchange);
void serve_page(struct exchange *exchange);

#endif
