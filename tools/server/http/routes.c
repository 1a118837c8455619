#include "server/http/routes.h"

#include <string.h>

static const struct route routes[] = {
    {"POST", "/v1/chat/completions", OPENAI, QUEUED, openai_chat},
    {"POST", "/chat/completions", OPENAI, QUEUED, openai_chat},
    {"POST", "/v1/completions", OPENAI, QUEUED, openai_completions},
    {"POST", "/v1/responses", OPENAI, QUEUED, openai_responses},
    {"POST", "/v1/embeddings", OPENAI, QUEUED, openai_embeddings},
    {"GET", "/v1/models", OPENAI, KEYED, openai_models},
    {"GET", "/models", OPENAI, KEYED, openai_models},
    {"GET", "/v1/models/*", OPENAI, KEYED, openai_model},

    {"POST", "/v1/messages", ANTHROPIC, QUEUED, anthropic_messages},
    {"POST", "/v1/messages/count_tokens", ANTHROPIC, QUEUED, anthropic_count_tokens},

    {"POST", "/api/chat", OLLAMA, QUEUED, ollama_chat},
    {"POST", "/api/generate", OLLAMA, QUEUED, ollama_generate},
    {"POST", "/api/embed", OLLAMA, QUEUED, ollama_embed},
    {"POST", "/api/embeddings", OLLAMA, QUEUED, ollama_embeddings},
    {"POST", "/api/pull", OLLAMA, QUEUED, ollama_pull},
    {"GET", "/api/tags", OLLAMA, KEYED, ollama_tags},
    {"GET", "/api/ps", OLLAMA, KEYED, ollama_ps},
    {"POST", "/api/show", OLLAMA, KEYED, ollama_show},
    {"GET", "/api/version", OLLAMA, KEYED, ollama_version},
    {"POST", "/api/copy", OLLAMA, KEYED, ollama_copy},
    {"DELETE", "/api/delete", OLLAMA, KEYED, ollama_delete},

    {"POST", "/completion", OPENAI, QUEUED, llama_completion},
    {"POST", "/tokenize", OPENAI, QUEUED, llama_tokenize},
    {"POST", "/detokenize", OPENAI, QUEUED, llama_detokenize},
    {"POST", "/apply-template", OPENAI, QUEUED, llama_apply_template},
    {"GET", "/props", OPENAI, QUEUED, llama_props},
    {"GET", "/metrics", OPENAI, KEYED, report_metrics},
    {"GET", "/health", OPENAI, OPEN, report_health},
    {"GET", "/v1/health", OPENAI, OPEN, report_health},

    {"GET", "/tenon/devices", OPENAI, QUEUED, report_devices},
    {"GET", "/tenon/loaded", OPENAI, KEYED, report_residents},
    {"GET", "/", OPENAI, OPEN, serve_page},
    {"GET", "/page.css", OPENAI, OPEN, serve_page},
    {"GET", "/page.js", OPENAI, OPEN, serve_page},
};

/* What follows a prefix; "" for a whole path; NULL if the path is another. */
static const char *match(const struct route *route, const char *path)
{
    const size_t length = strcspn(route->path, "*");
    if (strncmp(route->path, path, length) != 0 || (route->path[length] == '\0' && path[length] != '\0'))
        return NULL;
    return path + length;
}

const struct route *find_route(struct exchange *exchange, const char *method)
{
    exchange->style = after_prefix(exchange->path, "/api/") ? OLLAMA : OPENAI;
    for (size_t i = 0; i < COUNT_OF(routes); i++) {
        const struct route *route = &routes[i];
        exchange->rest = match(route, exchange->path);
        if (!exchange->rest)
            continue;
        exchange->style = route->style;
        if (strcmp(route->method, strcmp(method, "HEAD") == 0 ? "GET" : method) == 0)
            return route;
        refuse(exchange, 405, pool_format(&exchange->pool, "Use %s.", route->method), "%s does not take %.20s",
               route->path, method);
        return NULL;
    }
    refuse(exchange, 404, "The manual's page on HTTP lists the routes.", "there is no route %.200s", exchange->path);
    return NULL;
}
