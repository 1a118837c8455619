#include "hub/choice.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/text.h"
#include "hub/file_names.h"

#define MOST_SHARDS 4096
#define OFFER_QUANTS 3
#define MOST_CHOICES_SHOWN 60

const char *const companion_files[] = {
    CONFIG_FILE,
    "generation_config.json",
    TOKENIZER_FILE,
    TOKENIZER_CONFIG_FILE,
    "special_tokens_map.json",
    TEMPLATE_FILE,
    "chat_template.json",
    "modules.json",
    "1_Pooling/config.json",
    "preprocessor_config.json",
    "processor_config.json",
    NULL,
};

/* Small and good first. */
static const char *const usual_quants[] = {DEFAULT_QUANT, "Q4_K_S", "Q4_0", "Q8_0", "Q6_K", "Q5_K_M", "MXFP4"};

enum match { NO_MATCH, WITHIN_NAME, SAME_LABEL, SAME_NAME };

static enum match match_quant(const char *path, const char *quant)
{
    if (strcasecmp(path, quant) == 0 || strcasecmp(file_name(path), quant) == 0)
        return SAME_NAME;
    const size_t length = strlen(quant);
    const struct text label = label_of(path);
    if (label.length == length && after_prefix(label.data, quant))
        return SAME_LABEL;
    for (const char *at = strcasestr(path, quant); at; at = strcasestr(at + 1, quant)) {
        if ((at == path || strchr("-._/", at[-1])) && strchr("-./", at[length]))
            return WITHIN_NAME;
    }
    return NO_MATCH;
}

static bool is_plainer(const char *path, const char *other)
{
    return strlen(path) != strlen(other) ? strlen(path) < strlen(other) : strcmp(path, other) < 0;
}

/* With `quant` NULL, any model will do. */
static const char *find_gguf(json_t *files, const char *quant)
{
    const char *best = NULL;
    enum match best_match = WITHIN_NAME;
    const char *path;
    json_t *file;
    json_object_foreach (files, path, file) {
        if (!is_model_gguf(path))
            continue;
        const enum match match = quant ? match_quant(path, quant) : WITHIN_NAME;
        if (match > best_match || (match == best_match && (!best || is_plainer(path, best)))) {
            best = path;
            best_match = match;
        }
    }
    return best;
}

static void add_path(struct choice *choice, const char *path)
{
    json_object_set_new_nocheck(choice->paths, path, json_true());
}

/* Of several, the first that has one of `quants`; else the plainest. NULL if there is none. */
static const char *choose_offer(struct pull *pull, json_t *files, bool (*is_one)(const char *name),
                                const char *const quants[OFFER_QUANTS], struct choice *choice)
{
    const char *best = NULL;
    size_t best_rank = 0;
    const char *path;
    json_t *file;
    json_object_foreach (files, path, file) {
        if (!has_suffix(path, ".gguf") || !is_one(file_name(path)) || shard_count(path) > 0)
            continue;
        size_t rank = 0;
        while (rank < OFFER_QUANTS && match_quant(path, quants[rank]) == NO_MATCH)
            rank++;
        if (!best || rank < best_rank || (rank == best_rank && is_plainer(path, best))) {
            best = path;
            best_rank = rank;
        }
    }
    if (!best)
        return NULL;
    add_path(choice, best);
    return pool_format(pull->pool, "%s", best);
}

static bool choose_gguf(struct pull *pull, json_t *files, const char *path, struct choice *choice)
{
    /* Rounding harms an image encoder, while a draft only has to be quick. */
    static const char *const projector_quants[OFFER_QUANTS] = {"F16", "BF16", "Q8_0"};
    static const char *const draft_quants[OFFER_QUANTS] = {"Q8_0", "Q4_K_M", "Q4_0"};
    choice->gguf = pool_format(pull->pool, "%s", path);
    choice->exact = match_quant(path, pull->quant ? pull->quant : DEFAULT_QUANT) >= SAME_LABEL;
    add_path(choice, path);

    const long count = shard_count(path);
    if (count > MOST_SHARDS)
        return fail(pull->failure, "Choose another file.", "%s has over %d shards", path, MOST_SHARDS);
    for (long number = 2; number <= count; number++)
        add_path(choice, shard_path(path, number, pull->pool));
    choice->offers.projector = choose_offer(pull, files, is_projector, projector_quants, choice);
    choice->offers.draft = choose_offer(pull, files, is_draft, draft_quants, choice);
    return true;
}

static bool choose_safetensors(json_t *files, struct choice *choice)
{
    const char *weights = json_object_get(files, WEIGHTS_FILE) ? WEIGHTS_FILE : INDEX_FILE;
    if (!json_object_get(files, CONFIG_FILE) || !json_object_get(files, weights))
        return false;
    for (const char *const *name = companion_files; *name; name++) {
        if (json_object_get(files, *name))
            add_path(choice, *name);
    }
    add_path(choice, weights);
    return true;
}

static bool fail_missing_quant(struct pull *pull, json_t *files)
{
    const char *choices = "";
    int shown = 0;
    const char *path;
    json_t *file;
    json_object_foreach (files, path, file) {
        if (!is_model_gguf(path))
            continue;
        if (shown++ == MOST_CHOICES_SHOWN) {
            choices = pool_format(pull->pool, "%s and more", choices);
            break;
        }
        const struct text label = label_of(path);
        choices = pool_format(pull->pool, "%s%s%.*s", choices, *choices ? ", " : "", (int)label.length, label.data);
    }
    const char *remedy = shown ? pool_format(pull->pool, "Choose one of: %s.", choices)
                               : "It shows no GGUF files: leave out the colon and what follows it.";
    return fail(pull->failure, remedy, "%s has no GGUF file for \"%s\"", pull->repository, pull->quant);
}

bool choose_files(struct pull *pull, json_t *files, struct choice *choice)
{
    *choice = (struct choice){.paths = pool_json(pull->pool, json_object())};
    if (pull->quant) {
        const char *path = find_gguf(files, pull->quant);
        return path ? choose_gguf(pull, files, path, choice) : fail_missing_quant(pull, files);
    }
    for (size_t i = 0; i < COUNT_OF(usual_quants); i++) {
        const char *path = find_gguf(files, usual_quants[i]);
        if (path)
            return choose_gguf(pull, files, path, choice);
    }
    if (choose_safetensors(files, choice))
        return true;
    const char *path = find_gguf(files, NULL);
    if (path)
        return choose_gguf(pull, files, path, choice);
    return fail(pull->failure, "Choose a repository that has the model in one of these formats.",
                "%s has neither a GGUF model nor " CONFIG_FILE " with safetensors weights", pull->repository);
}

bool choose_indexed_shards(struct pull *pull, const char *snapshot, struct choice *choice)
{
    static const char remedy[] = "The repository is damaged: choose another.";
    if (!json_object_get(choice->paths, INDEX_FILE))
        return true;
    const char *index_path = pool_format(pull->pool, "%s/" INDEX_FILE, snapshot);
    json_t *weight_map = json_object_get(pool_json(pull->pool, json_load_file(index_path, 0, NULL)), "weight_map");
    if (json_object_size(weight_map) == 0)
        return fail(pull->failure, remedy, INDEX_FILE " of %s has no weight_map", pull->repository);

    const char *weight;
    json_t *shard;
    json_object_foreach (weight_map, weight, shard) {
        const char *path = json_string_value(shard);
        if (!is_contained_path(path) || !has_suffix(path, ".safetensors"))
            return fail(pull->failure, remedy, INDEX_FILE " puts %.200s outside the safetensors files of %s", weight,
                        pull->repository);
        add_path(choice, path);
    }
    return true;
}
