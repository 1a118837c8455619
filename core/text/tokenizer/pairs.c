#include "text/tokenizer/pairs.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "model/limits.h"
#include "sdk/os/memory.h"
#include "sdk/utf8.h"
#include "text/tokenizer/spelling.h"

/* Merges are looked up this many at a time, so that their cache misses overlap. */
#define MERGE_BATCH 16

/* Trying each cut of a scored piece costs the square of its length. */
#define MOST_PIECE_BYTES 256

enum { LEFT, RIGHT, JOINED, MERGE_PARTS };

struct merge_batch {
    struct lookup parts[MERGE_BATCH * MERGE_PARTS];
    char joined[MERGE_BATCH][MOST_TOKEN_BYTES];
};

static tenon_status make_room(struct pairs *pairs, const struct vocabulary *vocabulary, uint64_t count,
                              tenon_fault *fault)
{
    pairs->slot_count = 2 * count + 1;
    pairs->slots = tenon_allocate(pairs->slot_count, sizeof *pairs->slots);
    pairs->edges = tenon_allocate(vocabulary->size, sizeof *pairs->edges);
    if (!pairs->slots || !pairs->edges)
        return tenon_fail_memory(fault, "the vocabulary's merges");
    pairs->hash_key = tenon_entropy();
    pairs->token_count = vocabulary->size;

    for (uint64_t i = 0; i < pairs->slot_count; i++)
        pairs->slots[i].rank = NO_RANK;
    for (uint32_t id = 0; id < vocabulary->size; id++) {
        const struct token *token = &vocabulary->tokens[id];
        if (token->length > 0) {
            pairs->edges[id].first = (unsigned char)token->text[0];
            pairs->edges[id].last = (unsigned char)token->text[token->length - 1];
        }
    }
    return TENON_OK;
}

/* `second` is where the right symbol starts within the spelling of the joined token. */
static void mark_seam(struct pairs *pairs, const char *second)
{
    const unsigned seam = (unsigned char)second[-1] * 256U + (unsigned char)second[0];
    pairs->seams[seam / 64] |= UINT64_C(1) << (seam % 64);
}

/* Keeps the first of two that are alike. */
static void insert(struct pairs *pairs, struct pair pair)
{
    struct pair *slot = pairs_find(pairs, pair.left, pair.right);
    if (slot->rank == NO_RANK)
        *slot = pair;
}

/* The parts of a malformed merge are empty, and so name no token. */
static void split_merge(const tenon_datum *merge, struct lookup *parts, char *joined)
{
    const size_t length = merge->text_len - 1;
    const bool fits = merge->text_len >= 3 && length <= MOST_TOKEN_BYTES;
    const char *space = fits ? memchr(merge->text + 1, ' ', length - 1) : NULL;
    if (!space) {
        parts[LEFT] = parts[RIGHT] = parts[JOINED] = (struct lookup){.text = ""};
        return;
    }
    const size_t cut = (size_t)(space - merge->text);
    memcpy(joined, merge->text, cut);
    memcpy(joined + cut, space + 1, length - cut);
    parts[LEFT] = (struct lookup){.text = merge->text, .length = cut};
    parts[RIGHT] = (struct lookup){.text = space + 1, .length = length - cut};
    parts[JOINED] = (struct lookup){.text = joined, .length = length};
}

/* False if the merge names a token that does not exist. */
static bool add_merge(struct pairs *pairs, const struct vocabulary *vocabulary, const struct lookup *parts,
                      int32_t rank)
{
    const struct pair pair = {parts[LEFT].id, parts[RIGHT].id, parts[JOINED].id, rank};

    /* A merge that makes a control token, markup or a byte token is sound, but ordinary text must not reach it. */
    if (pair.joined == NO_TOKEN)
        return vocabulary_find_control(vocabulary, parts[JOINED].text, parts[JOINED].length) != NO_TOKEN;
    if (token_is_beyond_merges(&vocabulary->tokens[pair.joined]))
        return true;
    if (pair.left == NO_TOKEN || pair.right == NO_TOKEN)
        return false;
    mark_seam(pairs, parts[JOINED].text + parts[LEFT].length);
    insert(pairs, pair);
    return true;
}

/* Adds the batch of merges that starts at `first`, and returns how many of them cannot be used. */
static size_t add_merges(struct pairs *pairs, const struct vocabulary *vocabulary, struct key_reader *keys,
                         uint64_t first, struct merge_batch *batch)
{
    size_t count = 0;
    tenon_datum merge;
    for (; count < MERGE_BATCH && key_reader_element(keys, TENON_KEY_MERGES, first + count, TENON_DATUM_TEXT, &merge);
         count++)
        split_merge(&merge, batch->parts + count * MERGE_PARTS, batch->joined[count]);
    vocabulary_find_all(vocabulary, batch->parts, count * MERGE_PARTS);

    for (const struct lookup *parts = batch->parts; parts < batch->parts + count * MERGE_PARTS; parts += MERGE_PARTS)
        __builtin_prefetch(&pairs->slots[pairs_place(pairs, parts[LEFT].id, parts[RIGHT].id)]);
    size_t unusable = 0;
    for (size_t i = 0; i < count; i++)
        unusable += !add_merge(pairs, vocabulary, batch->parts + i * MERGE_PARTS, (int32_t)(first + i));
    return unusable;
}

static bool has_compound_tokens(const struct vocabulary *vocabulary)
{
    for (uint32_t id = 0; id < vocabulary->size; id++) {
        const struct token *token = &vocabulary->tokens[id];
        if (token->type == TENON_TOKEN_NORMAL && token->length > 0 &&
            tenon_utf8_length(token->text, token->length) != token->length)
            return true;
    }
    return false;
}

tenon_status pairs_read_merges(struct pairs *pairs, const struct vocabulary *vocabulary, struct key_reader *keys)
{
    const uint64_t count = key_reader_count(keys, TENON_KEY_MERGES);
    TENON_TRY(keys->status);

    /* A tokenizer.json without merges says that it has none; a GGUF file may have lost them. */
    if (count == 0 && keys->source->api->format(keys->source) == TENON_FORMAT_GGUF && has_compound_tokens(vocabulary))
        return tenon_fail(keys->fault, TENON_ERR_DAMAGED, TENON_REMEDY_MODEL,
                          TENON_KEY_MERGES " is missing, and a BPE vocabulary needs its merges");
    TENON_TRY(make_room(pairs, vocabulary, count, keys->fault));

    struct merge_batch *batch = tenon_allocate(1, sizeof *batch);
    if (!batch)
        return tenon_fail_memory(keys->fault, "the vocabulary's merges");
    uint64_t unusable = 0;
    for (uint64_t first = 0; first < count; first += MERGE_BATCH)
        unusable += add_merges(pairs, vocabulary, keys, first, batch);
    tenon_free(batch);
    if (unusable > 0)
        tenon_notice(keys->source->core,
                     "%" PRIu64 " of the %" PRIu64 " entries of " TENON_KEY_MERGES
                     " are malformed or name unknown tokens, and are not used",
                     unusable, count);
    return keys->status;
}

/* A higher score gives a lower rank, and equal scores the same one. NaN comes last. */
static int32_t rank_of_score(double score)
{
    const float magnitude = isnan(score) ? INFINITY : (float)fabs(score);
    int32_t bits = 0;
    memcpy(&bits, &magnitude, sizeof bits);
    return score > 0 ? -bits : bits;
}

static int32_t find_symbol(const struct vocabulary *vocabulary, const char *text, size_t length)
{
    const int32_t id = vocabulary_find_text(vocabulary, text, length);
    if (id == NO_TOKEN && tenon_utf8_length(text, length) == length)
        return (int32_t)vocabulary->size + code_point(text, length);
    return id;
}

/* Lists every way to cut a token into two symbols. */
static void list_cuts(struct pairs *pairs, const struct vocabulary *vocabulary, int32_t id, int32_t rank,
                      tenon_bytes *list)
{
    const struct token *token = &vocabulary->tokens[id];
    for (size_t cut = 1; cut < token->length; cut++) {
        if ((token->text[cut] & 0xC0) == 0x80)
            continue;
        struct pair pair = {find_symbol(vocabulary, token->text, cut), NO_TOKEN, id, rank};
        if (pair.left != NO_TOKEN)
            pair.right = find_symbol(vocabulary, token->text + cut, token->length - cut);
        if (pair.right != NO_TOKEN) {
            mark_seam(pairs, token->text + cut);
            tenon_bytes_append(list, &pair, sizeof pair);
        }
    }
}

static tenon_status list_scored_pairs(struct pairs *pairs, const struct vocabulary *vocabulary, struct key_reader *keys,
                                      tenon_bytes *list)
{
    uint32_t too_long = 0;
    for (int32_t id = 0; id < (int32_t)vocabulary->size; id++) {
        const struct token *token = &vocabulary->tokens[id];
        if (vocabulary_find_text(vocabulary, token->text, token->length) != id)
            continue;
        if (token->length > MOST_PIECE_BYTES) {
            too_long++;
            continue;
        }
        tenon_datum score;
        const bool scored = key_reader_element(keys, TENON_KEY_SCORES, (uint64_t)id, TENON_DATUM_REAL, &score);
        list_cuts(pairs, vocabulary, id, rank_of_score(scored ? score.real : 0), list);
        if (list->failed)
            return tenon_fail_memory(keys->fault, "the vocabulary's merges");
        if (list->length / sizeof(struct pair) > MOST_ARRAY_ELEMENTS)
            return tenon_fail(keys->fault, TENON_ERR_LIMIT, TENON_REMEDY_MODEL,
                              "the tokens can be joined in more than %" PRIu64 " ways", MOST_ARRAY_ELEMENTS);
    }
    if (too_long > 0)
        tenon_notice(keys->source->core, "%u pieces are longer than %d bytes; no text will merge into them", too_long,
                     MOST_PIECE_BYTES);
    return keys->status;
}

tenon_status pairs_read_scores(struct pairs *pairs, const struct vocabulary *vocabulary, struct key_reader *keys)
{
    const uint64_t score_count = key_reader_count(keys, TENON_KEY_SCORES);
    if (score_count > 0 && score_count < vocabulary->size)
        return tenon_fail(keys->fault, TENON_ERR_DAMAGED, TENON_REMEDY_MODEL,
                          TENON_KEY_SCORES " has %" PRIu64 " entries for %u tokens", score_count, vocabulary->size);

    tenon_bytes list = {0};
    tenon_status status = list_scored_pairs(pairs, vocabulary, keys, &list);
    const size_t count = list.length / sizeof(struct pair);
    if (status == TENON_OK)
        status = make_room(pairs, vocabulary, count, keys->fault);
    for (size_t i = 0; status == TENON_OK && i < count; i++)
        insert(pairs, ((const struct pair *)list.data)[i]);
    tenon_bytes_free(&list);
    return status;
}

void pairs_free(struct pairs *pairs)
{
    tenon_free(pairs->slots);
    tenon_free(pairs->edges);
}
