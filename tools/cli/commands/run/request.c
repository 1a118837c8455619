#include "cli/commands/run/request.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/input.h"
#include "cli/options/table.h"

json_t *append_message(json_t *messages, const char *role, struct text content)
{
    json_t *message = json_pack("{s:s, s:s%}", "role", role, "content", content.data, content.length);
    add_item(messages, message);
    return message;
}

static void set_integer(json_t *request, const char *key, const struct integer *option)
{
    if (option->given)
        set_field(request, key, json_integer(option->value));
}

static void set_real(json_t *request, const char *key, const struct real *option)
{
    if (option->given)
        set_field(request, key, json_real(option->value));
}

static void set_numbers(json_t *request, struct options *options)
{
    if (options->max_tokens.value >= 0)
        set_integer(request, "max_tokens", &options->max_tokens);
    for (const struct option *option = option_table; option->commands; option++) {
        if (option->sampling_name && option->kind == INTEGER)
            set_integer(request, option->sampling_name, option_value(options, option));
        else if (option->sampling_name)
            set_real(request, option->sampling_name, option_value(options, option));
    }
}

/* A line break is awkward to type in a shell, so \n, \r, \t and \\ stand for their characters. */
static const char *unescaped(const char *text, struct pool *pool)
{
    static const char letters[] = "nrt\\";
    static const char meanings[] = "\n\r\t\\";
    char *plain = pool_allocate(pool, strlen(text) + 1, 1);
    for (char *to = plain; *text; to++) {
        const char *letter = text[0] == '\\' && text[1] ? strchr(letters, text[1]) : NULL;
        *to = *(letter ? meanings + (letter - letters) : text);
        text += letter ? 2 : 1;
    }
    return plain;
}

static bool set_texts(struct job *job, json_t *request, const char *key, const char *option, struct texts texts)
{
    if (texts.count > 0)
        set_field(request, key, json_array());
    for (size_t i = 0; i < texts.count; i++) {
        if (!check_text(text_of(texts.list[i]), option, &job->failure))
            return false;
        add_item(json_object_get(request, key), json_string(unescaped(texts.list[i], &job->pool)));
    }
    return true;
}

static bool set_breakers(struct job *job, json_t *request)
{
    const struct texts breakers = job->options.dry_breakers;
    if (breakers.count != 1 || strcmp(breakers.list[0], "none") != 0)
        return set_texts(job, request, "dry_sequence_breakers", "--dry-sequence-breaker", breakers);
    set_field(request, "dry_sequence_breakers", json_array());
    return true;
}

static bool set_biases(struct job *job, json_t *request)
{
    const struct texts biases = job->options.biases;
    if (biases.count > 0)
        set_field(request, "logit_bias", json_array());
    for (size_t i = 0; i < biases.count; i++) {
        const char *text = biases.list[i];
        const char *sign = text + strspn(text, "0123456789");
        char *end = NULL;
        const double amount = strtod(sign, &end);
        if (sign == text || (*sign != '+' && *sign != '-') || *end || isnan(amount) || amount == INFINITY)
            return fail_usage(&job->failure,
                              "--logit-bias takes an id and an amount, such as 15+2.5 or 15-inf, not \"%s\"", text);
        add_item(json_object_get(request, "logit_bias"), json_pack("[I, o]", (json_int_t)strtoll(text, NULL, 10),
                                                                   isinf(amount) ? json_false() : json_real(amount)));
    }
    return true;
}

/* The value of an option that may also come from a file. `text->data` is NULL if there is neither. */
static bool read_either(struct job *job, const char *option, const char *given, const char *path, struct text *text)
{
    *text = (struct text){0};
    if (given && path)
        return fail_usage(&job->failure, "give either %s or %s-file", option, option);
    if (path)
        return read_message(path, text, &job->pool, &job->failure);
    if (given)
        *text = text_of(given);
    return !given || check_text(*text, option, &job->failure);
}

static json_t *parse_json(struct job *job, struct text text, const char *name, const char *remedy)
{
    json_error_t error;
    json_t *value = json_loadb(text.data, text.length, JSON_DECODE_ANY | JSON_ALLOW_NUL, &error);
    if (!value)
        fail(&job->failure, remedy, "%s is not JSON: line %d, column %d: %s", name, error.line, error.column,
             error.text);
    return value;
}

static bool set_constraint(struct job *job, json_t *request)
{
    const struct options *options = &job->options;
    if ((options->schema || options->schema_file) && (options->grammar || options->grammar_file))
        return fail_usage(&job->failure, "give either a schema or a grammar");
    struct text grammar;
    struct text text;
    if (!read_either(job, "--grammar", options->grammar, options->grammar_file, &grammar) ||
        !read_either(job, "--json-schema", options->schema, options->schema_file, &text))
        return false;
    if (grammar.data && grammar.length == 0)
        return fail(&job->failure, "Write a rule named root.", "the grammar is empty");
    if (grammar.data)
        set_field(request, "grammar", json_stringn(grammar.data, grammar.length));
    if (!text.data)
        return true;
    json_t *schema = parse_json(job, text, options->schema ? "the schema" : options->schema_file,
                                options->schema ? "Correct it. For a file, use --json-schema-file." : "Correct it.");
    if (schema)
        set_field(
            request, "response_format",
            json_pack("{s:s, s:{s:s, s:o}}", "type", "json_schema", "json_schema", "name", "answer", "schema", schema));
    return schema != NULL;
}

static bool set_template_variables(struct job *job, json_t *request)
{
    const struct options *options = &job->options;
    const char *given = options->template_variables ? options->template_variables : "{}";
    json_t *variables = parse_json(job, text_of(given), "--chat-template-kwargs", "Correct it.");
    if (!variables)
        return false;
    set_field(request, "chat_template_kwargs", variables);
    if (!json_is_object(variables))
        return fail_usage(&job->failure, "--chat-template-kwargs takes a JSON object");

    const char *reasoning = options->reasoning ? options->reasoning : "auto";
    if (strcmp(reasoning, "on") == 0 || strcmp(reasoning, "off") == 0)
        set_field(variables, "enable_thinking", json_boolean(strcmp(reasoning, "on") == 0));
    else if (strcmp(reasoning, "auto") != 0)
        return fail_usage(&job->failure, "--reasoning takes on, off or auto, not \"%s\"", reasoning);
    if (!options->reasoning_effort)
        return true;
    if (!check_text(text_of(options->reasoning_effort), "--reasoning-effort", &job->failure))
        return false;
    set_field(request, "reasoning_effort", json_string(options->reasoning_effort));
    return true;
}

static bool set_chat(struct job *job, json_t *request)
{
    const struct options *options = &job->options;
    if (options->raw) {
        const char *unused = options->system || options->system_file           ? "--system"
                             : options->template_variables                     ? "--chat-template-kwargs"
                             : options->reasoning || options->reasoning_effort ? "--reasoning"
                                                                               : NULL;
        return !unused || fail_usage(&job->failure, "--raw skips the template, so there is no place for %s", unused);
    }
    struct text system;
    if (!read_either(job, "--system", options->system, options->system_file, &system))
        return false;
    set_field(request, "messages", json_array());
    if (system.data)
        append_message(json_object_get(request, "messages"), "system", system);
    return set_template_variables(job, request);
}

json_t *read_request(struct job *job)
{
    const struct options *options = &job->options;
    json_t *request = pool_json(&job->pool, must_have(json_object()));
    set_numbers(request, &job->options);
    set_field(request, "ignore_eos", json_boolean(options->ignore_eos));
    set_field(request, "truncate", json_boolean(options->truncate));
    if (options->stored_stops) /* --stop replaces them */
        set_field(request, "stop", json_incref(options->stored_stops));
    const bool read = set_texts(job, request, "stop", "--stop", options->stops) && set_breakers(job, request) &&
                      set_biases(job, request) && set_chat(job, request) && set_constraint(job, request);
    return read ? request : NULL;
}
