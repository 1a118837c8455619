/* The merger against the definition: scan for the best pair, join it, and start again. */
#include "core/text/tokenizer/trial.h"
#include "support/random.h"

#define TOKEN_COUNT 40
#define LETTER_COUNT 3
#define MOST_LETTERS 600

struct merges {
    const char *tokens[TOKEN_COUNT];
    int left[TOKEN_COUNT], right[TOKEN_COUNT]; /* by id, which is also the rank */
};

static bool is_new(const struct merges *merges, int id)
{
    for (int other = 0; other < id; other++)
        if (strcmp(merges->tokens[other], merges->tokens[id]) == 0)
            return false;
    return true;
}

static tenon_source *invent_merges(struct merges *merges, uint64_t *seed)
{
    *merges = (struct merges){.tokens = {"a", "b", "c"}};
    const char *tokens = "`a`, `b`, `c`";
    const char *list = "";
    for (int id = LETTER_COUNT; id < TOKEN_COUNT; id++) {
        do {
            merges->left[id] = (int)random_below(seed, 1 + random_below(seed, (uint32_t)id));
            merges->right[id] = (int)random_below(seed, 1 + random_below(seed, (uint32_t)id));
            merges->tokens[id] =
                format_text("%s%s", merges->tokens[merges->left[id]], merges->tokens[merges->right[id]]);
        } while (!is_new(merges, id));
        tokens = format_text("%s, `%s`", tokens, merges->tokens[id]);
        list = format_text("%s, `%s %s`", list, merges->tokens[merges->left[id]], merges->tokens[merges->right[id]]);
    }
    return make_source(
        format_text("{`ggml.model`: `gemma4`, `ggml.tokens`: [%s], `ggml.merges`: [%s]}", tokens, list + 1));
}

static bool join_best(const struct merges *merges, json_t *ids)
{
    for (int id = LETTER_COUNT; id < TOKEN_COUNT; id++) {
        for (size_t i = 0; i + 1 < json_array_size(ids); i++) {
            if (json_integer_value(json_array_get(ids, i)) == merges->left[id] &&
                json_integer_value(json_array_get(ids, i + 1)) == merges->right[id]) {
                json_integer_set(json_array_get(ids, i), id);
                json_array_remove(ids, i + 1);
                return true;
            }
        }
    }
    return false;
}

Test(merge, equals_the_definition_at_every_depth_of_the_tree)
{
    static const size_t lengths[] = {1, 2, 7, 8, 9, 63, 64, 65, 513};
    uint64_t seed = 1;
    for (int round = 0; round < 8; round++) {
        struct merges merges;
        const struct trial trial = trial_open(invent_merges(&merges, &seed));
        for (size_t i = 0; i < TENON_COUNT(lengths); i++) {
            char text[MOST_LETTERS] = {0};
            json_t *ids = json_array();
            for (size_t at = 0; at < lengths[i]; at++) {
                text[at] = (char)('a' + random_below(&seed, round % 2 ? LETTER_COUNT : 2));
                json_array_append_new(ids, json_integer(text[at] - 'a'));
            }
            while (join_best(&merges, ids))
                continue;
            expect_text(encode(trial, text, 0), print_json_ids(ids));
            json_decref(ids);
        }
        trial_close(trial);
    }
}
