/* The command line, parsed. One table in options.c gives every option's spellings, bounds and help. */
#ifndef TENON_TOOLS_CLI_OPTIONS_H
#define TENON_TOOLS_CLI_OPTIONS_H

#include <stdint.h>

#include "common/failure.h"

enum command_bit {
    RUN = 1 << 0,
    PULL = 1 << 1,
    SHOW = 1 << 2,
    PLUGINS = 1 << 3,
    DEVICES = 1 << 4,
    TOKENIZE = 1 << 5,
    TEMPLATE = 1 << 6,
    LOGITS = 1 << 7,
    PERPLEXITY = 1 << 8,
    BENCH = 1 << 9
};

struct integer {
    bool given;
    int64_t value;
};

struct real {
    bool given;
    double value;
};

/* What was not given is zero. */
struct options {
    const char *model;
    const char *repository;
    const char *prompt;
    const char *file;
    const char *output;
    bool json;
    bool help;

    const char *device;
    struct integer gpu_layers;
    struct integer threads;
    struct integer context;
    struct integer batch;
    const char *kv_type;
    const char *key_type;
    const char *value_type;

    const char *system;
    bool raw;
    struct integer max_tokens;
    struct real temperature;
    struct integer top_k;
    struct real top_p;
    struct real min_p;
    struct integer seed;

    bool tensors;
    bool bos;
    bool special;
    const char *template_file;
    const char *request;
    const char *ids;

    struct integer prompt_tokens;
    struct integer generated_tokens;
    struct integer depth;
    struct integer repeats;
};

/* Parses the words after the command's name, which end with NULL. Afterwards `model` holds -hf too, and `device` and
 * `kv_type` hold -ngl 0, -ctk and -ctv. */
bool options_parse(enum command_bit command, char *const *words, struct options *options, struct pool *pool,
                   struct failure *failure);

void options_print_help(enum command_bit command);

#endif
