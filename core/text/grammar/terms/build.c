#include "text/grammar/terms/build.h"

#include <stdlib.h>
#include <string.h>

term_id term_range(struct terms *terms, uint32_t low, uint32_t high)
{
    low = is_surrogate(low) ? LAST_SURROGATE + 1 : low;
    high = is_surrogate(high) ? FIRST_SURROGATE - 1 : high;
    return low > high ? NOTHING : term_intern(terms, (struct term){.kind = TERM_RANGE, .low = low, .high = high});
}

term_id term_symbol(struct terms *terms, uint32_t symbol)
{
    return term_range(terms, symbol, symbol);
}

term_id term_any_character(struct terms *terms)
{
    return term_range(terms, 0, LAST_CHARACTER);
}

term_id term_text(struct terms *terms, const char *text, size_t length)
{
    const size_t mark = terms_mark(terms);
    for (size_t at = 0; at < length && terms->status == TENON_OK;) {
        struct character character = {0};
        const bool is_whole = character_read(text, length, &at, &character) && character.missing == 0;
        terms_push(terms, is_whole ? term_symbol(terms, character.code) : NOTHING);
    }
    return terms_pop_sequence(terms, mark);
}

term_id term_string(struct terms *terms, const char *text)
{
    return term_text(terms, text, strlen(text));
}

term_id term_pair(struct terms *terms, term_id left, term_id right)
{
    if (left == NOTHING || right == NOTHING)
        return NOTHING;
    if (left == EMPTY || right == EMPTY)
        return left == EMPTY ? right : left;
    return term_intern(terms, (struct term){.kind = TERM_PAIR, .left = left, .right = right});
}

term_id term_triple(struct terms *terms, term_id left, term_id middle, term_id right)
{
    return term_pair(terms, left, term_pair(terms, middle, right));
}

term_id term_either(struct terms *terms, term_id left, term_id right)
{
    if (left == NOTHING || right == NOTHING)
        return left == NOTHING ? right : left;
    const size_t mark = terms_mark(terms);
    terms_push(terms, left);
    terms_push(terms, right);
    return terms_pop_choice(terms, mark);
}

term_id term_repeat(struct terms *terms, term_id item, uint32_t least, uint32_t most)
{
    if (least > most || (item == NOTHING && least > 0))
        return NOTHING;
    if (most == 0 || item == NOTHING || item == EMPTY)
        return EMPTY;
    if (least == 1 && most == 1)
        return item;
    return term_intern(terms, (struct term){.kind = TERM_REPEAT, .left = item, .low = least, .high = most});
}

term_id term_optional(struct terms *terms, term_id item)
{
    return term_repeat(terms, item, 0, 1);
}

term_id term_both(struct terms *terms, term_id left, term_id right)
{
    if (left == NOTHING || right == NOTHING)
        return NOTHING;
    if (left == ANYTHING || right == ANYTHING || left == right)
        return left == ANYTHING ? right : left;
    return term_intern(terms, (struct term){.kind = TERM_BOTH, .left = left, .right = right});
}

term_id term_not(struct terms *terms, term_id item)
{
    if (terms->all[item].kind == TERM_NOT)
        return terms->all[item].left;
    return term_intern(terms, (struct term){.kind = TERM_NOT, .left = item});
}

term_id term_rule(struct terms *terms)
{
    const uint32_t number = (uint32_t)(terms->bodies.length / sizeof(term_id));
    terms_append(terms, &terms->bodies, &(term_id){NOTHING}, sizeof(term_id));
    return term_intern(terms, (struct term){.kind = TERM_RULE, .low = number});
}

void term_define(struct terms *terms, term_id rule, term_id body)
{
    if (rule != NOTHING)
        ((term_id *)terms->bodies.data)[terms->all[rule].low] = body;
}

void terms_push(struct terms *terms, term_id item)
{
    if (terms_spend(terms, 1))
        terms_append(terms, &terms->stack, &item, sizeof item);
}

static term_id *stacked(const struct terms *terms, size_t place)
{
    return (term_id *)terms->stack.data + place;
}

static term_id pop(struct terms *terms, size_t mark, term_id result)
{
    tenon_bytes_truncate(&terms->stack, mark * sizeof(term_id));
    return terms->status == TENON_OK ? result : NOTHING;
}

term_id terms_pop_sequence(struct terms *terms, size_t mark)
{
    term_id sequence = EMPTY;
    for (size_t i = terms_mark(terms); i-- > mark;)
        sequence = term_pair(terms, *stacked(terms, i), sequence);
    return pop(terms, mark, sequence);
}

term_id term_next_choice(const struct terms *terms, term_id *rest)
{
    const struct term *term = &terms->all[*rest];
    const term_id item = term->kind == TERM_CHOICE ? term->left : *rest;
    *rest = term->kind == TERM_CHOICE ? term->right : NOTHING;
    return item;
}

static int compare_ids(const void *a, const void *b)
{
    return (int)*(const term_id *)a - (int)*(const term_id *)b;
}

term_id terms_pop_choice(struct terms *terms, size_t mark)
{
    const size_t given = terms_mark(terms);
    if (given <= mark + 1)
        return pop(terms, mark, given == mark ? NOTHING : *stacked(terms, mark));
    for (size_t i = mark; i < given; i++)
        for (term_id rest = *stacked(terms, i); rest != NOTHING && terms->status == TENON_OK;)
            terms_push(terms, term_next_choice(terms, &rest));

    term_id *items = stacked(terms, given);
    const size_t count = terms->status == TENON_OK ? terms_mark(terms) - given : 0;
    qsort(items, count, sizeof *items, compare_ids);
    term_id choice = count > 0 ? items[0] : NOTHING;
    for (size_t i = 1; i < count && choice != ANYTHING; i++) {
        if (items[i] == ANYTHING)
            choice = ANYTHING;
        else if (items[i] != items[i - 1])
            choice = term_intern(terms, (struct term){.kind = TERM_CHOICE, .left = items[i], .right = choice});
    }
    return pop(terms, mark, choice);
}

bool term_is_set(const struct terms *terms, term_id term)
{
    while (term != NOTHING) {
        const struct term *item = &terms->all[term_next_choice(terms, &term)];
        if (item->kind != TERM_RANGE || item->high > LAST_CHARACTER)
            return false;
    }
    return true;
}

bool set_has(const struct terms *terms, term_id set, uint32_t code)
{
    while (set != NOTHING) {
        const struct term *item = &terms->all[term_next_choice(terms, &set)];
        if (code >= item->low && code <= item->high)
            return true;
    }
    return false;
}

static int compare_lows(const void *a, const void *b)
{
    return (int)((const struct range *)a)->low - (int)((const struct range *)b)->low;
}

term_id set_complement(struct terms *terms, term_id set)
{
    tenon_bytes list = {0};
    while (set != NOTHING && terms_spend(terms, 1)) {
        const struct term *item = &terms->all[term_next_choice(terms, &set)];
        terms_append(terms, &list, &(struct range){item->low, item->high}, sizeof(struct range));
    }
    struct range *ranges = (struct range *)list.data;
    const size_t count = list.length / sizeof *ranges;
    if (count > 1)
        qsort(ranges, count, sizeof *ranges, compare_lows);

    const size_t mark = terms_mark(terms);
    uint32_t uncovered = 0;
    for (size_t i = 0; i < count; i++) {
        if (ranges[i].low > uncovered)
            terms_push(terms, term_range(terms, uncovered, ranges[i].low - 1));
        if (ranges[i].high >= uncovered)
            uncovered = ranges[i].high + 1;
    }
    terms_push(terms, term_range(terms, uncovered, LAST_CHARACTER));
    tenon_bytes_free(&list);
    return terms_pop_choice(terms, mark);
}

term_id set_within(struct terms *terms, term_id set, uint32_t low, uint32_t high)
{
    const size_t mark = terms_mark(terms);
    while (set != NOTHING) {
        const struct term item = terms->all[term_next_choice(terms, &set)];
        terms_push(terms, term_range(terms, item.low > low ? item.low : low, item.high < high ? item.high : high));
    }
    return terms_pop_choice(terms, mark);
}
