/* Every option's spellings, bounds and help. */
#ifndef TENON_TOOLS_CLI_OPTION_TABLE_H
#define TENON_TOOLS_CLI_OPTION_TABLE_H

#include "cli/options.h"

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
};

/* The last has no commands. */
extern const struct option option_table[];

#endif
