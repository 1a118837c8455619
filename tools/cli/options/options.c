#include "cli/options/options.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <tenon/model.h>

#include "cli/options/suggestion.h"
#include "cli/options/table.h"
#include "common/text.h"
#include "hub/hub.h"

#define HELP_COLUMN 30

struct parser {
    enum command_bit command;
    struct options *options;
    struct pool *pool;
    struct failure *failure;
};

static const struct option *find_option(const struct parser *parser, const char *name)
{
    struct suggestion suggestion = {.typed = name};
    for (const struct option *option = option_table; option->commands; option++) {
        if (!(option->commands & parser->command))
            continue;
        for (const char *const *spelling = option->spellings; *spelling; spelling++) {
            if (strcmp(*spelling, name) == 0)
                return option;
            suggestion_consider(&suggestion, *spelling);
        }
    }
    fail_usage(parser->failure, "unknown option %s%s", name, suggestion_text(&suggestion, parser->pool));
    return NULL;
}

static bool parse_integer(const struct option *option, const char *text, struct integer *integer)
{
    if (option->kind == LAYERS && (strcmp(text, "all") == 0 || strcmp(text, "auto") == 0)) {
        *integer = (struct integer){.given = true, .value = strcmp(text, "all") == 0 ? (int64_t)TENON_ALL_LAYERS : -1};
        return true;
    }
    char *end = NULL;
    errno = 0;
    *integer = (struct integer){.given = true, .value = strtoll(text, &end, 10)};
    return strspn(text, "-0123456789") > 0 && *end == '\0' && errno == 0 && integer->value >= option->least &&
           integer->value <= option->most;
}

static bool parse_real(const struct option *option, const char *text, struct real *real)
{
    char *end = NULL;
    *real = (struct real){.given = true, .value = strtod(text, &end)};
    return *text && text[strspn(text, "+-.0123456789eE")] == '\0' && *end == '\0' &&
           real->value >= (double)option->least && real->value <= (double)option->most;
}

static bool store_value(const struct parser *parser, const struct option *option, const char *name, const char *value)
{
    void *field = option_value(parser->options, option);
    if (option->kind == TEXT) {
        *(const char **)field = value;
        return true;
    }
    if (option->kind == TEXTS) {
        texts_add(field, value, parser->pool);
        return true;
    }
    if (option->kind == REAL ? parse_real(option, value, field) : parse_integer(option, value, field))
        return true;
    return fail_usage(parser->failure, "%s takes a %s from %" PRId64 " to %" PRId64 ", not \"%s\"", name,
                      option->kind == REAL ? "number" : "whole number", option->least, option->most, value);
}

/* Returns how many words the option used, or 0. */
static size_t take_option(const struct parser *parser, char *const *words)
{
    const size_t length = strcspn(words[0], "=");
    const char *name = pool_format(parser->pool, "%.*s", (int)length, words[0]);
    const char *attached = words[0][length] ? words[0] + length + 1 : NULL;
    const struct option *option = find_option(parser, name);
    if (!option)
        return 0;

    if (option->kind == FLAG && !attached) {
        *(bool *)option_value(parser->options, option) = true;
        return 1;
    }
    if (option->kind == FLAG)
        fail_usage(parser->failure, "%s takes no value", name);
    else if (!attached && !words[1])
        fail_usage(parser->failure, "%s needs a value: %s %s", name, name, option->value_name);
    else if (store_value(parser, option, name, attached ? attached : words[1]))
        return attached ? 1 : 2;
    return 0;
}

/* A prompt such as "- one\n- two" is no option. */
static bool is_option(const char *word)
{
    return word[0] == '-' && word[1] != '\0' && strcspn(word, " \t\n") >= strcspn(word, "=");
}

static bool place_operands(const struct parser *parser, const char *const *operands)
{
    struct options *options = parser->options;
    if (options->repository && options->model)
        return fail_usage(parser->failure, "-m and -hf both name a model; give one");
    if (options->repository) {
        const char *host = hub_is_name(options->repository) ? "" : "hf.co/";
        options->model = pool_format(parser->pool, "%s%s", host, options->repository);
    }
    if (options->model && parser->command == SERVE)
        texts_add(&options->inputs, options->model, parser->pool);
    while (*operands && (parser->command & (SERVE | COPY | REMOVE | MANUAL)))
        texts_add(&options->inputs, *operands++, parser->pool);
    if (*operands && !options->model && (parser->command & WITH_MODEL))
        options->model = *operands++;
    if (*operands && !options->prompt && parser->command == RUN)
        options->prompt = *operands++;
    if (*operands && operands[1] && !options->output && parser->command == QUANTIZE)
        options->output = *operands++;
    if (*operands && !options->type && parser->command == QUANTIZE && (options->output || options->dry_run))
        options->type = *operands++;
    if (*operands && !options->output && (parser->command & WRITING))
        options->output = *operands++;
    while (*operands && parser->command == EMBED)
        texts_add(&options->inputs, *operands++, parser->pool);
    if (*operands)
        return fail_usage(parser->failure, "unexpected argument \"%s\"%s", *operands,
                          parser->command == RUN ? "; give one prompt, in quotes" : "");
    if (!options->model && (parser->command & WITH_MODEL) && !(parser->command & (TEMPLATE | SERVE)))
        return fail_usage(parser->failure, "MODEL is missing: a GGUF file, a safetensors folder or hf.co/OWNER/REPO");
    return true;
}

static bool merge_synonyms(const struct parser *parser)
{
    struct options *options = parser->options;
    const char *const types[] = {options->key_type, options->value_type};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (types[i] && options->kv_type && strcasecmp(types[i], options->kv_type) != 0)
            return fail_usage(parser->failure, "keys and values share one cache type, but both %s and %s are given",
                              options->kv_type, types[i]);
        if (types[i])
            options->kv_type = types[i];
    }
    if (options->device && strcmp(options->device, "none") == 0)
        options->device = "cpu";
    if (options->all_experts_on_host && options->host_expert_layers.given)
        return fail_usage(parser->failure, "--cpu-moe means every layer, but --n-cpu-moe gives a number; give one");
    if (options->all_experts_on_host)
        options->host_expert_layers = (struct integer){.given = true, .value = TENON_ALL_LAYERS};
    return true;
}

bool options_parse(enum command_bit command, char *const *words, struct options *options, struct pool *pool,
                   struct failure *failure)
{
    size_t count = 0;
    while (words[count])
        count++;
    options->words = words;
    const struct parser parser = {command, options, pool, failure};
    const char **operands = pool_allocate(pool, count + 1, sizeof *operands);
    size_t operand_count = 0;

    bool options_ended = false;
    for (size_t i = 0, used = 0; i < count && !options->help; i += used) {
        used = 1;
        if (options_ended || !is_option(words[i]))
            operands[operand_count++] = words[i];
        else if (strcmp(words[i], "--") == 0)
            options_ended = true;
        else
            used = take_option(&parser, words + i);
        if (used == 0)
            return false;
    }
    return options->help || (place_operands(&parser, operands) && merge_synonyms(&parser));
}

void options_print_help(enum command_bit command)
{
    for (const struct option *option = option_table; option->commands; option++) {
        if (!(option->commands & command))
            continue;
        int width = printf("  %s", option->spellings[0]);
        if (option->spellings[1])
            width += printf(", %s", option->spellings[1]);
        if (option->value_name)
            width += printf(" %s", option->value_name);
        if (width >= HELP_COLUMN) {
            putchar('\n');
            width = 0;
        }
        printf("%*s%s\n", HELP_COLUMN - width, "", option->help);
    }
}
