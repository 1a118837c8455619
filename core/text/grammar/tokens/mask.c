/* Finding all the tokens that may come next. */
#include <string.h>

#include "text/grammar/tokens/matcher.h"

#define MOST_FRONT_PAIRS 64
#define UNEVEN (-1)

/* Where one text leads from two terms. The tokens that the first allows are known. */
struct pair {
    term_id known, wanted;
};

/* Where all texts of one length lead. */
struct front {
    struct pair pairs[MOST_FRONT_PAIRS];
    uint32_t count;
    bool has_dead_end; /* a text that only the known term takes */
};

/* False if the front is full, or the terms differ in more than the length of their texts. */
static bool add_to_front(struct front *front, struct pair pair)
{
    if (pair.known == NOTHING)
        return pair.wanted == NOTHING;
    if (pair.wanted == NOTHING) {
        front->has_dead_end = true;
        return front->count == 0;
    }
    for (uint32_t i = front->count; i-- > 0;)
        if (front->pairs[i].known == pair.known && front->pairs[i].wanted == pair.wanted)
            return true;
    if (front->count == MOST_FRONT_PAIRS || front->has_dead_end)
        return false;
    front->pairs[front->count++] = pair;
    return true;
}

static bool advance_front(struct matcher *matcher, struct pair pair, uint32_t slice, struct front *next)
{
    struct terms *terms = &matcher->terms;
    const struct alphabet *alphabet = &matcher->alphabet;
    for (const struct range *range = slice_characters[slice]; range->high != 0; range++) {
        const uint32_t *symbol = &alphabet->firsts[alphabet_class(alphabet, range->low)];
        for (; *symbol <= range->high; symbol++) {
            const term_id known = pair.known == ANYTHING ? ANYTHING : term_derive(terms, pair.known, *symbol);
            if (!add_to_front(next, (struct pair){known, term_derive(terms, pair.wanted, *symbol)}))
                return false;
        }
    }
    return true;
}

/* The length up to which both terms take the same texts of a slice's characters, and beyond which the wanted one takes
 * none; or UNEVEN. */
static int find_reach(struct matcher *matcher, struct pair pair, uint32_t slice)
{
    struct front front = {.pairs = {pair}, .count = 1};
    for (int length = 0; length < MOST_SLICE_CHARACTERS; length++) {
        struct front next = {0};
        for (uint32_t i = 0; i < front.count; i++)
            if (!advance_front(matcher, front.pairs[i], slice, &next))
                return UNEVEN;
        if (next.has_dead_end)
            return length;
        if (memcmp(next.pairs, front.pairs, sizeof next.pairs) == 0)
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

static void add_common(uint64_t *restrict bits, const uint64_t *first, const uint64_t *second, uint32_t words)
{
    for (uint32_t word = 0; word < words; word++)
        bits[word] |= first[word] & second[word];
}

/* Within a counted repeat every step has a new term, but one that differs from the last only in how far it reaches. */
static void allow_slice(struct matcher *matcher, term_id term, uint32_t slice, uint64_t *bits)
{
    const struct token_index *index = matcher->index;
    uint64_t *walked = matcher->walked_tokens + (size_t)slice * index->words;
    const uint64_t *known = index->in_slice[slice];
    int reach = find_reach(matcher, (struct pair){ANYTHING, term}, slice);
    if (reach == UNEVEN) {
        known = walked;
        reach = find_reach(matcher, (struct pair){matcher->walked_terms[slice], term}, slice);
    }
    if (reach == UNEVEN) {
        memset(walked, 0, index->words * sizeof *walked);
        walk_trie(matcher, term, &index->tries[slice], walked);
        matcher->walked_terms[slice] = matcher->terms.status == TENON_OK ? term : NOTHING;
        reach = MOST_SLICE_CHARACTERS;
    }
    if (reach > 0)
        add_common(bits, known, index->no_longer_than[reach], index->words);
}

static void allow_by_characters(struct matcher *matcher, term_id term, uint64_t *bits)
{
    const struct token_index *index = matcher->index;
    const int reach = find_reach(matcher, (struct pair){ANYTHING, term}, WIDEST_SLICE);
    if (reach != UNEVEN)
        memcpy(bits, index->no_longer_than[reach], index->words * sizeof *bits);
    for (uint32_t slice = 0; reach == UNEVEN && slice < SLICE_COUNT; slice++)
        allow_slice(matcher, term, slice, bits);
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
