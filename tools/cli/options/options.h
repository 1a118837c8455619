/* The command line, parsed. table.c gives every option's spellings, bounds and help. */
#ifndef TENON_TOOLS_CLI_OPTIONS_OPTIONS_H
#define TENON_TOOLS_CLI_OPTIONS_OPTIONS_H

#include <stdint.h>

#include "common/failure.h"
#include "common/text.h"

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
    BENCH = 1 << 9,
    PLAN = 1 << 10,
    EMBED = 1 << 11,
    CHECK = 1 << 12,
    CONVERT = 1 << 13,
    QUANTIZE = 1 << 14,
    SERVE = 1 << 15,
    LIST = 1 << 16,
    COPY = 1 << 17,
    REMOVE = 1 << 18,
    MANUAL = 1 << 19,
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
    char *const *words; /* all that these were parsed from */

    const char *model;
    const char *repository;
    const char *prompt;
    const char *file;
    const char *output;

    const char *device;
    struct integer gpu_layers;
    const char *split;
    struct integer host_expert_layers;
    struct texts budgets;
    struct integer threads;
    struct integer parallel;
    struct integer context;
    struct integer batch;
    const char *kv_type;
    const char *key_type;
    const char *value_type;
    const char *quant;
    struct texts adapters;
    struct texts scaled_adapters;

    const char *draft;
    struct integer draft_tokens;
    const char *projector;
    struct integer image_tokens;
    struct texts images;

    const char *type;
    struct texts tensor_types;
    const char *output_type;
    const char *embedding_type;
    const char *importance;

    const char *system;
    const char *system_file;
    struct integer max_tokens;
    struct texts stops;
    json_t *stored_stops; /* those that came with MODEL */
    const char *reasoning;
    const char *reasoning_effort;
    const char *template_variables;
    const char *schema;
    const char *schema_file;
    const char *grammar;
    const char *grammar_file;

    struct real temperature;
    struct integer top_k;
    struct real top_p;
    struct real min_p;
    struct real typical_p;
    struct real repeat_penalty;
    struct integer repeat_last_n;
    struct real presence_penalty;
    struct real frequency_penalty;
    struct real dry_multiplier;
    struct real dry_base;
    struct integer dry_allowed_length;
    struct integer dry_penalty_last_n;
    struct texts dry_breakers;
    struct texts biases;
    struct integer seed;

    struct texts inputs;
    const char *separator;
    const char *pooling;
    struct integer dimensions;

    const char *template_file;
    const char *request;
    const char *ids;

    struct integer prompt_tokens;
    struct integer generated_tokens;
    struct integer depth;
    struct integer repeats;

    struct texts model_folders;
    const char *alias;
    const char *host;
    struct integer port;
    struct texts api_keys;
    struct texts allowed_origins;
    struct texts allowed_hosts;
    const char *keep_alive;
    struct integer most_queued;
    struct integer timeout;

    bool insecure;
    bool json;
    bool help;
    bool all_experts_on_host;
    bool raw;
    bool ignore_eos;
    bool truncate;
    bool unnormalized;
    bool tensors;
    bool template_only;
    bool allow_zeros;
    bool private_copy;
    bool no_projector;
    bool pure;
    bool dry_run;
    bool bos;
    bool special;
    bool profile;
};

/* Parses the words after the command's name, which end with NULL. Afterwards `model` holds -hf too, `kv_type`
 * -ctk and -ctv, and `host_expert_layers` --cpu-moe. */
bool options_parse(enum command_bit command, char *const *words, struct options *options, struct pool *pool,
                   struct failure *failure);

void options_print_help(enum command_bit command);

#endif
