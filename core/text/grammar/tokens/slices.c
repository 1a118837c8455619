/* Sorting the tokens of text into slices and tries. */
#include <stdlib.h>
#include <string.h>

#include "sdk/checked.h"
#include "sdk/os/memory.h"
#include "text/grammar/tokens/index_parts.h"

/* clang-format off */
#define ALPHANUMERIC {'0', '9'}, {'A', 'Z'}, {'a', 'z'}

/* Leaves out what patterns count as whitespace. */
#define BEYOND_ASCII {0xA1, 0x167F}, {0x1681, 0x1FFF}, {0x2060, 0x2FFF}, {0x3001, FIRST_SURROGATE - 1}, \
                     {LAST_SURROGATE + 1, 0xFEFE}, {0xFF00, LAST_CHARACTER}
/* clang-format on */

/* What patterns commonly repeat; and last, what a JSON string holds without escapes. */
const struct range slice_characters[SLICE_COUNT][MOST_SLICE_RANGES] = {
    {{'a', 'z'}},
    {{'a', 'z'}, {' ', ' '}},
    {{'A', 'Z'}, {'a', 'z'}},
    {{'A', 'Z'}, {'a', 'z'}, {' ', ' '}},
    {ALPHANUMERIC, BEYOND_ASCII},
    {ALPHANUMERIC, BEYOND_ASCII, {' ', ' '}},
    {{' ', '!'}, {'#', '['}, {']', '~'}, BEYOND_ASCII},
};

struct survey {
    bool is_valid; /* but for an unfinished end */
    uint32_t characters, missing;
    uint32_t slice; /* or SLICE_COUNT */
};

struct entry {
    uint64_t order; /* the slice and the first bytes, which settle most comparisons */
    const char *text;
    uint32_t length;
    int32_t id;
};

static bool slice_has(uint32_t slice, uint32_t code)
{
    for (const struct range *range = slice_characters[slice]; range->high != 0; range++)
        if (code >= range->low && code <= range->high)
            return true;
    return false;
}

static struct survey survey_text(const char *text, size_t length)
{
    struct survey survey = {0};
    for (size_t at = 0; at < length;) {
        struct character character = {0};
        if (!character_read(text, length, &at, &character))
            return (struct survey){0};
        survey.characters++;
        survey.missing = character.missing;
        if (survey.slice < SLICE_COUNT && !slice_has(survey.slice, character.code))
            survey = (struct survey){.slice = survey.slice + 1};
        if (survey.characters == 0)
            at = 0;
    }
    survey.is_valid = true;
    if (survey.missing > 0 || survey.characters > MOST_SLICE_CHARACTERS)
        survey.slice = SLICE_COUNT;
    return survey;
}

static int compare_entries(const void *first, const void *second)
{
    const struct entry *a = first;
    const struct entry *b = second;
    if (a->order != b->order)
        return a->order < b->order ? -1 : 1;
    const int order = memcmp(a->text, b->text, tenon_min(a->length, b->length));
    if (order != 0)
        return order;
    return a->length != b->length ? (int)a->length - (int)b->length : a->id - b->id;
}

static bool make_sets(struct token_index *index)
{
    const size_t count =
        TENON_COUNT(index->in_slice) + TENON_COUNT(index->no_longer_than) + TENON_COUNT(index->missing_bytes);
    uint64_t *next = index->sets = tenon_allocate(count * index->words, sizeof *next);
    if (!next)
        return false;
    for (size_t i = 0; i < TENON_COUNT(index->in_slice); i++, next += index->words)
        index->in_slice[i] = next;
    for (size_t i = 0; i < TENON_COUNT(index->no_longer_than); i++, next += index->words)
        index->no_longer_than[i] = next;
    for (size_t i = 0; i < TENON_COUNT(index->missing_bytes); i++, next += index->words)
        index->missing_bytes[i] = next;
    return true;
}

/* True if the token belongs in a trie, for which it fills in `entry`. */
static bool place_token(struct token_index *index, int32_t id, struct entry *entry)
{
    size_t length = 0;
    const char *text = token_text(index, id, &length);
    if ((text[0] & 0xC0) == 0x80)
        tenon_bytes_append(&index->continuations, &id, sizeof id);
    const struct survey survey = survey_text(text, length);
    if (!survey.is_valid)
        return false;
    if (survey.characters > MOST_TRIE_DEPTH) {
        tenon_bytes_append(&index->oversized, &id, sizeof id);
        return false;
    }
    token_set_add(index->missing_bytes[survey.missing], id);
    if (survey.slice < SLICE_COUNT) {
        token_set_add(index->in_slice[survey.slice], id);
        token_set_add(index->no_longer_than[survey.characters], id);
    }
    *entry = (struct entry){survey.slice, text, (uint32_t)length, id};
    for (size_t i = 0; i + 1 < sizeof entry->order; i++)
        entry->order = entry->order << 8 | (i < length ? (unsigned char)text[i] : 0U);
    return true;
}

/* The nodes from the root to the token that was added last. */
struct branch {
    uint32_t nodes[MOST_TRIE_DEPTH];
    uint32_t depth;
};

static bool node_is(const struct trie_node *node, struct character character)
{
    return node->code == character.code && node->missing == character.missing;
}

static bool add_to_trie(tenon_bytes *trie, struct branch *branch, const struct entry *entry)
{
    uint32_t depth = 0;
    for (size_t at = 0; at < entry->length; depth++) {
        struct character character = {0};
        character_read(entry->text, entry->length, &at, &character);
        const struct trie_node *nodes = (const struct trie_node *)trie->data;
        if (at < entry->length && depth < branch->depth && node_is(&nodes[branch->nodes[depth]], character))
            continue;
        branch->nodes[depth] = (uint32_t)(trie->length / sizeof *nodes);
        branch->depth = depth + 1;
        const struct trie_node node = {character.code & 0x1FFFFF, character.missing & 3, depth & MOST_TRIE_DEPTH, 0,
                                       at == entry->length ? entry->id : NO_TOKEN};
        if (!tenon_bytes_append(trie, &node, sizeof node))
            return false;
    }
    struct trie_node *nodes = (struct trie_node *)trie->data;
    for (uint32_t i = 0; i < branch->depth; i++)
        nodes[branch->nodes[i]].end = (uint32_t)(trie->length / sizeof *nodes);
    return true;
}

bool slices_build(struct token_index *index)
{
    struct entry *entries = make_sets(index) ? tenon_allocate(index->size, sizeof *entries) : NULL;
    if (!entries)
        return false;
    size_t count = 0;
    for (int32_t id = 0; (uint32_t)id < index->size; id++)
        if ((index->flags[id] & IS_TEXT) && place_token(index, id, &entries[count]))
            count++;
    for (size_t length = 1; length <= MOST_SLICE_CHARACTERS; length++)
        for (uint32_t word = 0; word < index->words; word++)
            index->no_longer_than[length][word] |= index->no_longer_than[length - 1][word];

    qsort(entries, count, sizeof *entries, compare_entries);
    struct branch branch = {0};
    bool has_memory = !index->continuations.failed && !index->oversized.failed;
    for (size_t i = 0; has_memory && i < count; i++) {
        tenon_bytes *trie = &index->tries[entries[i].order >> 56];
        if (trie->length == 0)
            branch.depth = 0;
        has_memory = add_to_trie(trie, &branch, &entries[i]);
    }
    tenon_free(entries);
    return has_memory;
}

int32_t slices_find(const struct token_index *index, const char *text, size_t length)
{
    const struct survey survey = survey_text(text, length);
    if (!survey.is_valid)
        return NO_TOKEN;
    const struct trie_node *nodes = (const struct trie_node *)index->tries[survey.slice].data;
    uint32_t end = (uint32_t)(index->tries[survey.slice].length / sizeof *nodes);
    uint32_t next = 0;
    for (size_t at = 0; at < length; next++) {
        struct character character = {0};
        character_read(text, length, &at, &character);

        /* Of siblings that are alike, only the last has descendants. */
        while (next < end && (!node_is(&nodes[next], character) || (at < length && nodes[next].end == next + 1)))
            next = nodes[next].end;
        if (next == end)
            break;
        if (at == length)
            return nodes[next].token;
        end = nodes[next].end;
    }
    return NO_TOKEN;
}
