/* Every option's spellings, bounds and help. */
#ifndef TENON_TOOLS_CLI_OPTIONS_TABLE_H
#define TENON_TOOLS_CLI_OPTIONS_TABLE_H

#include "cli/options/options.h"

#define LOADING (RUN | PLAN | EMBED | LOGITS | PERPLEXITY | BENCH | SERVE)
#define WRITING (CONVERT | QUANTIZE)
#define WITH_MODEL (LOADING | WRITING | PULL | SHOW | CHECK | TOKENIZE | TEMPLATE)
#define MOST_SPELLINGS 4

/* TEXTS may be repeated. LAYERS is an integer, "all" or "auto". */
enum kind { FLAG, TEXT, TEXTS, INTEGER, REAL, LAYERS };

struct option {
    unsigned commands;
    enum kind kind;
    const char *spellings[MOST_SPELLINGS + 1]; /* the help shows the first two */
    const char *value_name;
    const char *help;
    size_t field;
    int64_t least;
    int64_t most;
    const char *sampling_name; /* of a number that requests and stored models have too; or NULL */
};

/* The last has no commands. */
extern const struct option option_table[];

/* Where `options` keeps the option's value. */
static inline void *option_value(struct options *options, const struct option *option)
{
    return (char *)options + option->field;
}

#endif
