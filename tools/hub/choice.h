/* Which of a repository's files make up the model that was asked for. */
#ifndef TENON_TOOLS_HUB_CHOICE_H
#define TENON_TOOLS_HUB_CHOICE_H

#include "common/text.h"
#include "hub/pull.h"

#define CONFIG_FILE "config.json"
#define WEIGHTS_FILE "model.safetensors"
#define INDEX_FILE "model.safetensors.index.json"
#define TOKENIZER_FILE "tokenizer.json"
#define TOKENIZER_CONFIG_FILE "tokenizer_config.json"
#define TEMPLATE_FILE "chat_template.jinja"
#define DEFAULT_QUANT "Q4_K_M"

struct choice {
    json_t *paths;    /* an object with the files as its keys; kept by the pool */
    const char *gguf; /* the first shard; NULL for a safetensors folder */
    struct hub_offers offers;
    bool exact; /* no other GGUF file could suit the name better */
};

/* The small files of a safetensors folder, ending with NULL. */
extern const char *const companion_files[];

/* Chooses among the keys of `files`. The choice may name shards that are not among them. */
bool choose_files(struct pull *pull, json_t *files, struct choice *choice);

/* If the choice has INDEX_FILE, which must by then be in `snapshot`, adds the shards that it names. */
bool choose_indexed_shards(struct pull *pull, const char *snapshot, struct choice *choice);

#endif
