#include "text/grammar/grammar.h"

#include <string.h>

#include "sdk/os/memory.h"
#include "text/grammar/gbnf/parse.h"
#include "text/grammar/tokens/matcher.h"

#define KEPT_MASKS 32
#define TERMS_BETWEEN_COLLECTIONS (1 << 17)

struct mask {
    struct position position;
    uint64_t last_use; /* 0 if it holds nothing */
    uint64_t *bits;
};

struct grammar {
    struct matcher matcher;
    struct position position;
    uint32_t own_terms; /* those of the rules, which come first */
    uint32_t live_terms;
    struct mask masks[KEPT_MASKS];
    uint64_t uses;
};

static void list_named_tokens(struct matcher *matcher)
{
    struct terms *terms = &matcher->terms;
    for (term_id id = 0; id < terms->count; id++) {
        const struct term *term = &terms->all[id];
        if (term->kind != TERM_RANGE || term->low <= LAST_CHARACTER || term->low != term->high)
            continue;
        const uint32_t base = term->low >= SPECIAL_TOKEN_SYMBOLS ? SPECIAL_TOKEN_SYMBOLS : TEXT_TOKEN_SYMBOLS;
        terms_append(terms, &matcher->named, &(int32_t){(int32_t)(term->low - base)}, sizeof(int32_t));
        if (!memo_add(&matcher->is_named, term->low, 0, 0))
            terms_fail_memory(terms);
    }
}

static tenon_status build(struct grammar *grammar, const char *gbnf, size_t length, const char *root,
                          tenon_fault *fault)
{
    struct matcher *matcher = &grammar->matcher;
    TENON_TRY(terms_open(&matcher->terms, fault));
    const term_id start = gbnf_parse(&matcher->terms, matcher->index, gbnf, length, root, NULL);
    TENON_TRY(matcher->terms.status);
    alphabet_make(&matcher->alphabet, &matcher->terms, NOTHING);
    list_named_tokens(matcher);
    matcher->walked_tokens = terms_allocate(&matcher->terms, matcher->index->words, SLICE_COUNT * sizeof(uint64_t));
    grammar->position = (struct position){start, start, {0}};
    grammar->own_terms = grammar->live_terms = matcher->terms.count;
    return matcher->terms.status;
}

tenon_status grammar_create(const struct token_index *index, const char *gbnf, size_t length, const char *root,
                            struct grammar **grammar, tenon_fault *fault)
{
    *grammar = tenon_allocate(1, sizeof **grammar);
    if (!*grammar)
        return tenon_fail_memory(fault, "the grammar");
    (*grammar)->matcher.index = index;
    const tenon_status status = build(*grammar, gbnf, length, root, fault);
    if (status != TENON_OK) {
        grammar_free(*grammar);
        *grammar = NULL;
    }
    return status;
}

void grammar_free(struct grammar *grammar)
{
    if (!grammar)
        return;
    for (size_t i = 0; i < KEPT_MASKS; i++)
        tenon_free(grammar->masks[i].bits);
    terms_free(&grammar->matcher.terms);
    alphabet_free(&grammar->matcher.alphabet);
    memo_free(&grammar->matcher.is_named);
    tenon_bytes_free(&grammar->matcher.named);
    tenon_free(grammar->matcher.walked_tokens);
    tenon_free(grammar);
}

/* Keeps memory bounded however long the reply. */
static struct terms *start_call(struct grammar *grammar, tenon_fault *fault)
{
    struct terms *terms = &grammar->matcher.terms;
    terms_resume(terms, fault);
    if (terms->count - grammar->live_terms > TERMS_BETWEEN_COLLECTIONS) {
        term_id *const roots[] = {&grammar->position.by_characters, &grammar->position.by_tokens};
        terms_collect(terms, grammar->own_terms, roots, TENON_COUNT(roots));
        grammar->live_terms = terms->count;
        memset(grammar->matcher.walked_terms, 0, sizeof grammar->matcher.walked_terms);
        for (size_t i = 0; i < KEPT_MASKS; i++)
            grammar->masks[i].last_use = 0;
    }
    return terms;
}

static bool is_current(const struct grammar *grammar, const struct mask *mask)
{
    return mask->last_use > 0 && memcmp(&mask->position, &grammar->position, sizeof mask->position) == 0;
}

/* The current mask, or else the one that has been unused longest. */
static struct mask *choose_mask(struct grammar *grammar)
{
    struct mask *oldest = grammar->masks;
    for (struct mask *mask = grammar->masks; mask < grammar->masks + KEPT_MASKS; mask++) {
        if (is_current(grammar, mask))
            return mask;
        if (mask->last_use < oldest->last_use)
            oldest = mask;
    }
    return oldest;
}

static tenon_status fill_mask(struct grammar *grammar, struct mask *mask, tenon_fault *fault)
{
    struct matcher *matcher = &grammar->matcher;
    mask->last_use = 0;
    mask->position = grammar->position;
    if (!mask->bits)
        mask->bits = tenon_allocate(matcher->index->words, sizeof *mask->bits);
    if (!mask->bits)
        return tenon_fail_memory(fault, "the grammar");
    matcher_find_allowed(matcher, grammar->position, mask->bits);
    TENON_TRY(matcher->terms.status);
    for (uint32_t word = 0; word < matcher->index->words; word++)
        if (mask->bits[word] != 0)
            return TENON_OK;
    return tenon_fail(fault, TENON_ERR_INVALID, "use a grammar that this model's tokens can spell",
                      "no token of the vocabulary can continue the grammar");
}

tenon_status grammar_allowed(struct grammar *grammar, const uint64_t **bits, tenon_fault *fault)
{
    start_call(grammar, fault);
    struct mask *mask = choose_mask(grammar);
    if (!is_current(grammar, mask))
        TENON_TRY(fill_mask(grammar, mask, fault));
    mask->last_use = ++grammar->uses;
    *bits = mask->bits;
    return TENON_OK;
}

/* Turns (a b) c into a (b c). What is open then lies on a stack, and a step costs the same at any depth. */
static term_id restack(struct terms *terms, term_id term)
{
    while (terms->all[term].kind == TERM_PAIR && terms->all[terms->all[term].left].kind == TERM_PAIR) {
        const struct term inner = terms->all[terms->all[term].left];
        term = term_triple(terms, inner.left, inner.right, terms->all[term].right);
    }
    return term;
}

tenon_status grammar_accept(struct grammar *grammar, int32_t token, tenon_fault *fault)
{
    struct terms *terms = start_call(grammar, fault);
    struct position next = {0};
    if ((uint32_t)token < grammar->matcher.index->size)
        next = matcher_step(&grammar->matcher, grammar->position, token);
    next.by_characters = restack(terms, next.by_characters);
    next.by_tokens = restack(terms, next.by_tokens);
    TENON_TRY(terms->status);
    if (!position_is_possible(next))
        return tenon_fail(fault, TENON_ERR_INVALID, "choose among the tokens that it allows",
                          "the grammar does not allow token %d here", token);
    grammar->position = next;
    return TENON_OK;
}

bool grammar_may_end(const struct grammar *grammar)
{
    return position_may_end(&grammar->matcher, grammar->position);
}
