#include "cli/stored.h"

#include "cli/option_table.h"

static void adopt_integer(const json_t *parameters, const char *name, struct integer *option)
{
    const json_t *value = json_object_get(parameters, name);
    if (!option->given && json_is_integer(value))
        *option = (struct integer){true, json_integer_value(value)};
}

static void adopt_real(const json_t *parameters, const char *name, struct real *option)
{
    const json_t *value = json_object_get(parameters, name);
    if (!option->given && json_is_number(value))
        *option = (struct real){true, json_number_value(value)};
}

static void adopt_parameters(struct options *options, json_t *parameters)
{
    adopt_integer(parameters, "num_predict", &options->max_tokens);
    adopt_integer(parameters, "top_k", &options->top_k);
    adopt_integer(parameters, "repeat_last_n", &options->repeat_last_n);
    adopt_integer(parameters, "seed", &options->seed);
    adopt_real(parameters, "temperature", &options->temperature);
    adopt_real(parameters, "top_p", &options->top_p);
    adopt_real(parameters, "min_p", &options->min_p);
    adopt_real(parameters, "typical_p", &options->typical_p);
    adopt_real(parameters, "repeat_penalty", &options->repeat_penalty);
    adopt_real(parameters, "presence_penalty", &options->presence_penalty);
    adopt_real(parameters, "frequency_penalty", &options->frequency_penalty);
    options->stored_stops = json_object_get(parameters, "stop");
}

/* The server applies them for each request, since it has many models. */
void adopt_stored_settings(struct job *job, enum command_bit command)
{
    struct options *options = &job->options;
    const bool uses_weights = command != SERVE && (command & (LOADING | WRITING));
    const struct entry *entry = uses_weights ? job_find_listed(job, options->model) : NULL;
    if (!entry)
        return;
    if (entry->adapter)
        texts_add(&options->adapters, entry->adapter, &job->pool);
    if (command != RUN)
        return;
    adopt_parameters(options, entry->parameters);
    if (!options->system && !options->system_file && !options->raw)
        options->system = entry->system;
}
