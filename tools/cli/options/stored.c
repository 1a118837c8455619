#include "cli/options/stored.h"

#include "cli/options/table.h"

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
    for (const struct option *option = option_table; option->commands; option++) {
        if (option->sampling_name && option->kind == INTEGER)
            adopt_integer(parameters, option->sampling_name, option_value(options, option));
        else if (option->sampling_name)
            adopt_real(parameters, option->sampling_name, option_value(options, option));
    }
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
