/* How the server is: for load balancers, Prometheus and the page. */
#include "server/http/routes.h"
#include "server/models/calls.h"

void report_health(struct exchange *exchange)
{
    const struct server *server = exchange->server;
    if (server->is_draining)
        refuse(exchange, 503, "Try another replica.", "the server is shutting down");
    else if (!server->is_ready)
        refuse(exchange, 503, "Try again shortly.", "the server is loading its models");
    else
        respond(exchange, pack("{s:s}", "status", "ok"));
}

/* Requests beyond a model's sequences wait. */
static void count_users(const json_t *residents, double *processing, double *deferred)
{
    for (size_t i = 0; i < json_array_size(residents); i++) {
        const json_t *resident = json_array_get(residents, i);
        const json_int_t users = integer_field(resident, "users");
        const json_int_t sequences = integer_field(json_object_get(resident, "plan"), "sequences");
        *processing += (double)(users < sequences ? users : sequences);
        *deferred += (double)(users < sequences ? 0 : users - sequences);
    }
}

void report_metrics(struct exchange *exchange)
{
    const struct counters *counters = &exchange->server->counters;
    const json_t *residents = pool_json(&exchange->pool, residents_describe(&exchange->server->residents));
    double processing = 0;
    double deferred = 0;
    count_users(residents, &processing, &deferred);
    const struct {
        const char *name;
        double value;
        const char *help;
    } metrics[] = {
        {"llamacpp:prompt_tokens_total", (double)counters->prompt_tokens, "Tokens of prompts that were computed."},
        {"llamacpp:prompt_seconds_total", 1e-6 * (double)counters->prompt_microseconds, "Time until first tokens."},
        {"llamacpp:tokens_predicted_total", (double)counters->generated_tokens, "Tokens generated."},
        {"llamacpp:tokens_predicted_seconds_total", 1e-6 * (double)counters->generated_microseconds,
         "Time spent generating."},
        {"llamacpp:requests_processing", processing, "Requests that have a sequence."},
        {"llamacpp:requests_deferred", deferred, "Requests that wait for one."},
        {"tenon:cached_tokens_total", (double)counters->cached_tokens, "Tokens of prompts that were reused."},
        {"tenon:drafted_tokens_total", (double)counters->drafted_tokens, "Guesses of drafts."},
        {"tenon:accepted_tokens_total", (double)counters->accepted_tokens, "Guesses that were right."},
        {"tenon:requests_total", (double)counters->requests, "HTTP requests."},
        {"tenon:failures_total", (double)counters->failures, "Requests that failed through no fault of their own."},
        {"tenon:models_loaded", (double)json_array_size(residents), "Models in memory."},
    };
    exchange->content_type = "text/plain; version=0.0.4";
    for (size_t i = 0; i < COUNT_OF(metrics); i++) {
        const char *name = metrics[i].name;
        buffer_print(&exchange->output, "# HELP %s %s\n# TYPE %s %s\n%s %.15g\n", name, metrics[i].help, name,
                     has_suffix(name, "_total") ? "counter" : "gauge", name, metrics[i].value);
    }
}

void report_devices(struct exchange *exchange)
{
    json_t *survey = errand_begin(exchange, pack("{s:s}", "task", "survey")) ? call_next(exchange, FOREVER) : NULL;
    if (survey)
        respond(exchange, survey);
}

void report_residents(struct exchange *exchange)
{
    respond(exchange, pack("{s:o}", "models", residents_describe(&exchange->server->residents)));
}
