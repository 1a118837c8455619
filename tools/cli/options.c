#include "cli/options.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/suggestion.h"
#include "common/text.h"
#include "hub/hub.h"

#define LOADING (RUN | LOGITS | PERPLEXITY | BENCH)
#define WITH_MODEL (LOADING | PULL | SHOW | TOKENIZE | TEMPLATE)
#define REPORTS (SHOW | PLUGINS | DEVICES | TOKENIZE | PERPLEXITY | BENCH)
#define MOST_TOKENS (1 << 30)
#define MOST_SPELLINGS 4
#define HELP_COLUMN 30

enum kind { FLAG, TEXT, INTEGER, REAL, LAYERS };

struct option {
    unsigned commands;
    enum kind kind;
    const char *spellings[MOST_SPELLINGS + 1]; /* the help shows the first two */
    const char *value_name;
    const char *help;
    size_t field;
    int64_t least;
    int64_t most;
};

#define FIELD(name) .field = offsetof(struct options, name)
#define NUMBER(name, least_, most_) FIELD(name), .least = (least_), .most = (most_)

// clang-format off
static const struct option table[] = {
    {RUN, TEXT, {"-p", "--prompt"}, "TEXT", "the prompt", FIELD(prompt)},
    {RUN, TEXT, {"-f", "--file"}, "FILE", "read the prompt, or the rest of it, from FILE", FIELD(file)},
    {RUN, TEXT, {"--system", "-sys", "--system-prompt"}, "TEXT", "a system message", FIELD(system)},
    {RUN, FLAG, {"--raw", "-no-cnv", "--no-conversation"}, NULL, "continue the prompt as it is, without the template",
     FIELD(raw)},
    {RUN, INTEGER, {"-n", "--max-tokens", "--n-predict", "--predict"}, "N", "the most tokens to answer; -1: no limit",
     NUMBER(max_tokens, -1, INT32_MAX)},
    {RUN, REAL, {"--temp", "--temperature"}, "T", "temperature; 0 takes the likeliest token",
     NUMBER(temperature, 0, 100)},
    {RUN, INTEGER, {"--top-k"}, "K", "keep the K likeliest tokens; 0: all", NUMBER(top_k, 0, INT32_MAX)},
    {RUN, REAL, {"--top-p"}, "P", "keep the likeliest tokens that add up to P", NUMBER(top_p, 0, 1)},
    {RUN, REAL, {"--min-p"}, "P", "drop tokens below P times the likeliest", NUMBER(min_p, 0, 1)},
    {RUN, INTEGER, {"-s", "--seed"}, "N", "make sampling repeatable; -1: random", NUMBER(seed, -1, INT64_MAX)},

    {SHOW, FLAG, {"--tensors"}, NULL, "list every tensor", FIELD(tensors)},

    {TOKENIZE, TEXT, {"-p", "--prompt"}, "TEXT", "the text", FIELD(prompt)},
    {TOKENIZE | PERPLEXITY, TEXT, {"-f", "--file"}, "FILE", "read the text from FILE", FIELD(file)},
    {TOKENIZE, FLAG, {"--bos"}, NULL, "add BOS where the model expects it", FIELD(bos)},
    {TOKENIZE, FLAG, {"--special"}, NULL, "turn text that spells a control token into that token", FIELD(special)},

    {TEMPLATE, TEXT, {"--request"}, "FILE", "an OpenAI-style chat request, as JSON", FIELD(request)},
    {TEMPLATE, TEXT, {"--template-file", "--chat-template-file"}, "FILE", "a Jinja template in place of the model's",
     FIELD(template_file)},

    {LOGITS, TEXT, {"--ids"}, "1,2,3", "the token ids", FIELD(ids)},
    {LOGITS, TEXT, {"-f", "--file"}, "FILE", "read the ids from FILE", FIELD(file)},
    {LOGITS, TEXT, {"-o", "--output"}, "OUT", "where to write; - is standard output", FIELD(output)},

    {BENCH, INTEGER, {"-p", "--n-prompt"}, "N", "tokens in the prompt (512); 0 skips it",
     NUMBER(prompt_tokens, 0, MOST_TOKENS)},
    {BENCH, INTEGER, {"-n", "--n-gen"}, "N", "tokens to generate (128); 0 skips it",
     NUMBER(generated_tokens, 0, MOST_TOKENS)},
    {BENCH, INTEGER, {"-d", "--depth", "--n-depth"}, "N", "tokens already in the sequence (0)",
     NUMBER(depth, 0, MOST_TOKENS)},
    {BENCH, INTEGER, {"-r", "--repetitions"}, "N", "repeats, of which the best counts (3)", NUMBER(repeats, 1, 100000)},

    {WITH_MODEL, TEXT, {"-m", "--model"}, "MODEL", "another way to give MODEL", FIELD(model)},
    {WITH_MODEL, TEXT, {"-hf", "--hf-repo", "-hfr"}, "NAME", "the same as hf.co/NAME", FIELD(repository)},
    {LOADING, TEXT, {"-dev", "--device"}, "NAME", "one of `tenon devices`; default: the best", FIELD(device)},
    {LOADING, LAYERS, {"-ngl", "--gpu-layers", "--n-gpu-layers"}, "N", "0 is --device cpu; others change nothing",
     NUMBER(gpu_layers, -1, INT32_MAX)},
    {LOADING, INTEGER, {"-t", "--threads"}, "N", "threads; default: as many as this process may use",
     NUMBER(threads, -1, 1024)},
    {LOADING, INTEGER, {"-c", "--context", "--ctx-size"}, "N", "the most tokens in a sequence",
     NUMBER(context, 0, UINT32_MAX)},
    {LOADING, INTEGER, {"-b", "--batch", "--batch-size"}, "N", "the most tokens in one step",
     NUMBER(batch, 1, MOST_TOKENS)},
    {LOADING, TEXT, {"--kv-type"}, "TYPE", "the attention cache's type: f16 (default) or f32", FIELD(kv_type)},
    {LOADING, TEXT, {"-ctk", "--cache-type-k"}, "TYPE", "the same as --kv-type", FIELD(key_type)},
    {LOADING, TEXT, {"-ctv", "--cache-type-v"}, "TYPE", "the same as --kv-type", FIELD(value_type)},
    {REPORTS, FLAG, {"--json"}, NULL, "report as JSON", FIELD(json)},
    {WITH_MODEL | PLUGINS | DEVICES, FLAG, {"-h", "--help"}, NULL, "show this help", FIELD(help)},
};
// clang-format on

struct parser {
    enum command_bit command;
    struct options *options;
    struct pool *pool;
    struct failure *failure;
};

static const struct option *find_option(const struct parser *parser, const char *name)
{
    struct suggestion suggestion = {.typed = name};
    for (const struct option *option = table; option < table + COUNT_OF(table); option++) {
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
    if (option->kind == LAYERS && (strcmp(text, "all") == 0 || strcmp(text, "auto") == 0))
        text = "-1";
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
    void *field = (char *)parser->options + option->field;
    if (option->kind == TEXT) {
        *(const char **)field = value;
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
        *(bool *)((char *)parser->options + option->field) = true;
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
    if (*operands && !options->model && (parser->command & WITH_MODEL))
        options->model = *operands++;
    if (*operands && !options->prompt && parser->command == RUN)
        options->prompt = *operands++;
    if (*operands)
        return fail_usage(parser->failure, "unexpected argument \"%s\"%s", *operands,
                          parser->command == RUN ? "; give one prompt, in quotes" : "");
    if (!options->model && (parser->command & WITH_MODEL) && parser->command != TEMPLATE)
        return fail_usage(parser->failure, "MODEL is missing: a GGUF file, a safetensors folder or hf.co/OWNER/REPO");
    return true;
}

static bool merge_synonyms(const struct parser *parser)
{
    struct options *options = parser->options;
    const char *const types[] = {options->key_type, options->value_type};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (types[i] && options->kv_type && strcmp(types[i], options->kv_type) != 0)
            return fail_usage(parser->failure, "keys and values share one cache type, but both %s and %s are given",
                              options->kv_type, types[i]);
        if (types[i])
            options->kv_type = types[i];
    }
    if (options->device && strcmp(options->device, "none") == 0)
        options->device = "cpu";
    if (options->gpu_layers.given && options->gpu_layers.value == 0) {
        if (options->device && strcmp(options->device, "cpu") != 0)
            return fail_usage(parser->failure, "-ngl 0 asks for the CPU, but --device for %s", options->device);
        options->device = "cpu";
    }
    return true;
}

bool options_parse(enum command_bit command, char *const *words, struct options *options, struct pool *pool,
                   struct failure *failure)
{
    const struct parser parser = {command, options, pool, failure};
    size_t count = 0;
    while (words[count])
        count++;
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
    for (const struct option *option = table; option < table + COUNT_OF(table); option++) {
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
