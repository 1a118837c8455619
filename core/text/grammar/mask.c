/* Finding all the tokens that may come next. */
#include <string.h>

#include "text/grammar/matcher.h"

#define MOST_FRONT_TERMS 16
#define UNEVEN (-1)

/* Where all texts of one length lead. */
struct front {
    term_id terms[MOST_FRONT_TERMS];
    uint32_t count;
    bool has_dead_end;
};

/* False if the front is full, or has both kinds of outcome. */
static bool add_to_front(struct front *front, term_id term)
{
    if (term == NOTHING) {
        front->has_dead_end = true;
        return front->count == 0;
    }
    for (uint32_t i = 0; i < front->count; i++)
        if (front->terms[i] == term)
            return true;
    if (front->count == MOST_FRONT_TERMS || front->has_dead_end)
        return false;
    front->terms[front->count++] = term;
    return true;
}

static bool advance_front(struct matcher *matcher, term_id term, uint32_t slice, struct front *next)
{
    const struct alphabet *alphabet = &matcher->alphabet;
    for (const struct range *range = slice_characters[slice]; range->high != 0; range++)
        for (uint32_t class = alphabet_class(alphabet, range->low); alphabet->firsts[class] <= range->high; class += 1)
            if (!add_to_front(next, term_derive(&matcher->terms, term, alphabet->firsts[class])))
                return false;
    return true;
}

/* The length up to which `term` takes every text of a slice's characters, and beyond which none; or UNEVEN. */
static int find_reach(struct matcher *matcher, term_id term, uint32_t slice)
{
    struct front front = {.terms = {term}, .count = 1};
    for (int length = 0; length < MOST_SLICE_CHARACTERS; length++) {
        struct front next = {0};
        for (uint32_t i = 0; i < front.count; i++)
            if (!advance_front(matcher, front.terms[i], slice, &next))
                return UNEVEN;
        if (next.has_dead_end)
            return length;
        if (memcmp(next.terms, front.terms, sizeof next.terms) == 0)
            break;
        front = next;
    }
    return MOST_SLICE_CHARACTERS;
}

static void walk_trie(struct matcher *matcher, term_id start, const tenon_bytes *trie, uint64_t *bits)
{
    const struct alphabet *alphabet = &matcher->alphabet;
    const struct trie_node *nodes = (const struct trie_node *)trie->data;
    const uint32_t count = (uint32_t)(trie->length / sizeof *nodes);
    struct level {
        term_id term;
        uint32_t end;
    } levels[MOST_TRIE_DEPTH + 1] = {{start, count}};

    for (uint32_t at = 0; at < count;) {
        const struct trie_node node = nodes[at];
        const struct level level = levels[node.depth];
        if (node.missing > 0) {
            if (matcher_may_finish(matcher, level.term, (struct character){node.code, node.missing}))
                token_set_add(bits, node.token);
            at++;
            continue;
        }
        const uint32_t class = alphabet_class(alphabet, node.code);
        const term_id next = term_derive(&matcher->terms, level.term, alphabet->firsts[class]);
        if (next == NOTHING) {
            /* Siblings rise, so after one in the last class the rest are in it too. */
            at = class + 1 == alphabet->character_count ? level.end : node.end;
            continue;
        }
        if (node.token != NO_TOKEN)
            token_set_add(bits, node.token);
        levels[node.depth + 1] = (struct level){next, node.end};
        at++;
    }
}

static void add_common(uint64_t *bits, const uint64_t *first, const uint64_t *second, uint32_t words)
{
    for (uint32_t word = 0; word < words; word++)
        bits[word] |= first[word] & second[word];
}

static void allow_by_characters(struct matcher *matcher, term_id term, uint64_t *bits)
{
    const struct token_index *index = matcher->index;
    const int widest_reach = find_reach(matcher, term, WIDEST_SLICE);
    if (widest_reach != UNEVEN)
        memcpy(bits, index->no_longer_than[widest_reach], index->words * sizeof *bits);
    for (uint32_t slice = 0; widest_reach == UNEVEN && slice < SLICE_COUNT; slice++) {
        const int reach = find_reach(matcher, term, slice);
        if (reach == UNEVEN)
            walk_trie(matcher, term, &index->tries[slice], bits);
        else if (reach > 0)
            add_common(bits, index->in_slice[slice], index->no_longer_than[reach], index->words);
    }
    walk_trie(matcher, term, &index->tries[SLICE_COUNT], bits);
}

static void allow_unnamed_tokens(struct matcher *matcher, term_id term, uint64_t *bits)
{
    const struct token_index *index = matcher->index;
    for (uint32_t missing = 0; missing <= MOST_MISSING_BYTES; missing++)
        if (matcher_takes_tokens(matcher, term, 1 + missing))
            add_common(bits, index->missing_bytes[missing], index->missing_bytes[missing], index->words);
}

static void try_each(struct matcher *matcher, struct position position, const tenon_bytes *list, uint64_t *bits)
{
    const int32_t *tokens = (const int32_t *)list->data;
    for (size_t i = 0; i < list->length / sizeof *tokens; i++) {
        bits[tokens[i] / 64] &= ~(UINT64_C(1) << (tokens[i] % 64));
        if (position_is_possible(matcher_step(matcher, position, tokens[i])))
            token_set_add(bits, tokens[i]);
    }
}

void matcher_find_allowed(struct matcher *matcher, struct position position, uint64_t *bits)
{
    const struct token_index *index = matcher->index;
    memset(bits, 0, index->words * sizeof *bits);
    if (position.unfinished.missing > 0) {
        try_each(matcher, position, &index->continuations, bits);
        return;
    }
    allow_by_characters(matcher, position.by_characters, bits);
    allow_unnamed_tokens(matcher, position.by_tokens, bits);
    try_each(matcher, position, &index->oversized, bits);
    try_each(matcher, position, &index->stops, bits);
    try_each(matcher, position, &matcher->named, bits);
}
