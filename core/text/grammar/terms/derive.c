#include "text/grammar/terms/derive.h"

#include <stdlib.h>

/* The table of derivatives starts afresh at this size, 24 MiB. */
#define MOST_REMEMBERED (1 << 20)

static void push_possible(struct terms *terms, term_id term)
{
    if (term != NOTHING)
        terms_push(terms, term);
}

static term_id derive_repeat(struct terms *terms, struct term repeat, uint32_t symbol)
{
    const term_id started = term_derive(terms, repeat.left, symbol);
    if (started == NOTHING)
        return NOTHING;
    const uint32_t least = repeat.low == 0 || repeat.may_be_empty ? 0 : repeat.low - 1;
    const uint32_t most = repeat.high == UNBOUNDED ? UNBOUNDED : repeat.high - 1;
    return term_pair(terms, started, term_repeat(terms, repeat.left, least, most));
}

/* Pushes the ways in which `term` itself goes on. Returns a part whose ways count as well, so that long sequences and
 * choices take a loop instead of the C stack. */
static term_id push_ways(struct terms *terms, struct term term, uint32_t symbol)
{
    switch (term.kind) {
    case TERM_RANGE:
        push_possible(terms, symbol >= term.low && symbol <= term.high ? EMPTY : NOTHING);
        return NOTHING;
    case TERM_RULE:
        return rule_body(terms, term.low);
    case TERM_REPEAT:
        push_possible(terms, derive_repeat(terms, term, symbol));
        return NOTHING;
    case TERM_PAIR:
        push_possible(terms, term_pair(terms, term_derive(terms, term.left, symbol), term.right));
        return terms->all[term.left].may_be_empty ? term.right : NOTHING;
    case TERM_CHOICE:
        push_possible(terms, term_derive(terms, term.left, symbol));
        return term.right;
    case TERM_BOTH: {
        const term_id left = term_derive(terms, term.left, symbol);
        if (left != NOTHING)
            push_possible(terms, term_both(terms, left, term_derive(terms, term.right, symbol)));
        return NOTHING;
    }
    case TERM_NOT:
        push_possible(terms, term_not(terms, term_derive(terms, term.left, symbol)));
        return NOTHING;
    default:
        return NOTHING;
    }
}

/* `head`, then from `low` to `high` of `item`. */
struct counted {
    term_id head, item;
    uint32_t low, high;
};

static int compare_counted(const void *first, const void *second)
{
    const struct counted *a = first;
    const struct counted *b = second;
    if (a->head != b->head)
        return (int)a->head - (int)b->head;
    return a->item != b->item ? (int)a->item - (int)b->item : (int)a->low - (int)b->low;
}

static void push_merged(struct terms *terms, struct counted *ways, size_t count)
{
    qsort(ways, count, sizeof *ways, compare_counted);
    for (size_t i = 0; i < count;) {
        struct counted merged = ways[i++];
        for (; i < count && ways[i].head == merged.head && ways[i].item == merged.item; i++) {
            if (ways[i].low > (uint64_t)merged.high + 1)
                break;
            merged.high = ways[i].high > merged.high ? ways[i].high : merged.high;
        }
        terms_push(terms, term_pair(terms, merged.head, term_repeat(terms, merged.item, merged.low, merged.high)));
    }
}

/* In ([a-z]+ " "?){1,200} it stays open how many items have passed. Ways that differ only in that become one. */
static term_id merge_counts(struct terms *terms, term_id choice)
{
    if (terms->all[choice].kind != TERM_CHOICE)
        return choice;
    tenon_bytes counted = {0};
    const size_t mark = terms_mark(terms);
    for (term_id rest = choice; rest != NOTHING;) {
        const term_id way = term_next_choice(terms, &rest);
        const bool has_head = terms->all[way].kind == TERM_PAIR;
        const struct term *tail = &terms->all[has_head ? terms->all[way].right : way];
        const struct counted parts = {has_head ? terms->all[way].left : EMPTY, tail->left, tail->low, tail->high};
        if (tail->kind == TERM_REPEAT)
            terms_append(terms, &counted, &parts, sizeof parts);
        else
            terms_push(terms, way);
    }
    if (counted.length > sizeof(struct counted)) {
        push_merged(terms, (struct counted *)counted.data, counted.length / sizeof(struct counted));
        choice = terms_pop_choice(terms, mark);
    }
    tenon_bytes_truncate(&terms->stack, mark * sizeof(term_id));
    tenon_bytes_free(&counted);
    return choice;
}

term_id term_derive_anew(struct terms *terms, term_id term, uint32_t symbol)
{
    if (terms->all[term].kind == TERM_RANGE)
        return symbol >= terms->all[term].low && symbol <= terms->all[term].high ? EMPTY : NOTHING;
    if (!terms_enter(terms))
        return NOTHING;
    const size_t mark = terms_mark(terms);
    for (term_id rest = term; (terms->all[rest].starts & symbol_bit(symbol)) && terms_spend(terms, 1);)
        rest = push_ways(terms, terms->all[rest], symbol);
    const term_id derivative = merge_counts(terms, terms_pop_choice(terms, mark));
    terms->depth--;

    if (terms->derivatives.count == MOST_REMEMBERED)
        memo_free(&terms->derivatives);
    if (terms->status == TENON_OK && !memo_add(&terms->derivatives, term, symbol, derivative))
        return terms_fail_memory(terms);
    return derivative;
}

bool term_matches(struct terms *terms, term_id term, const char *text, size_t length)
{
    for (size_t at = 0; at < length && term != NOTHING && term != ANYTHING;) {
        struct character character = {0};
        if (!character_read(text, length, &at, &character) || character.missing > 0 || !terms_spend(terms, 1))
            return false;
        term = term_derive(terms, term, character.code);
    }
    return terms->all[term].may_be_empty;
}
