/* Languages as terms. Equal terms are stored once, so a term is a number, and its parts have smaller numbers.
 *
 * The first failure sticks in `status`. From then on every new term is NOTHING, so one check serves for many calls. */
#ifndef TENON_CORE_TEXT_GRAMMAR_TERMS_TERMS_H
#define TENON_CORE_TEXT_GRAMMAR_TERMS_TERMS_H

#include "sdk/bytes.h"
#include "text/grammar/limits.h"
#include "text/grammar/terms/characters.h"
#include "text/grammar/terms/memo.h"

typedef uint32_t term_id;

enum { NOTHING, EMPTY, ANYTHING };

/* A symbol is a character, or one of these plus a token's id. */
#define TEXT_TOKEN_SYMBOLS (LAST_CHARACTER + 1)
#define SPECIAL_TOKEN_SYMBOLS 0x80000000U

#define UNBOUNDED UINT32_MAX

enum term_kind {
    TERM_NOTHING,
    TERM_EMPTY,
    TERM_RANGE,  /* one symbol from `low` to `high` */
    TERM_RULE,   /* the body of rule number `low` */
    TERM_REPEAT, /* `left`, from `low` to `high` times */
    TERM_PAIR,   /* `left`, then `right` */
    TERM_CHOICE, /* `left`, which is no choice, or `right`, which holds smaller numbers only */

    /* These two can be impossible without being NOTHING; automaton.h finds that out. */
    TERM_BOTH, /* `left` and `right` */
    TERM_NOT   /* any text but `left`; never in a grammar */
};

struct term {
    uint8_t kind;
    bool may_be_empty;
    term_id left, right;
    uint32_t low, high;
    uint64_t starts; /* has symbol_bit() of each symbol that it can start with */
};

struct terms {
    struct term *all;
    uint32_t count, capacity;
    term_id *slots; /* a hash table of twice the capacity */
    uint64_t hash_key;

    tenon_bytes bodies; /* the term_id of each rule */
    tenon_bytes stack;  /* of term_id */
    struct memo derivatives;

    uint32_t steps, most_steps, depth;
    tenon_status status;
    tenon_fault *fault;
};

/* Needs terms_free() either way. */
tenon_status terms_open(struct terms *terms, tenon_fault *fault);
void terms_free(struct terms *terms);

/* Forgets a failure, and allows the steps for one token. */
void terms_resume(struct terms *terms, tenon_fault *fault);

/* Each keeps an earlier failure, and returns NOTHING. */
term_id terms_fail(struct terms *terms, tenon_status code, const char *remedy, const char *format, ...)
    TENON_PRINTF(4, 5);
term_id terms_fail_memory(struct terms *terms);

/* Zeroed room; or NULL, which is a failure. */
void *terms_allocate(struct terms *terms, uint64_t count, uint64_t item_bytes);
bool terms_append(struct terms *terms, tenon_bytes *bytes, const void *from, size_t count);

/* These count toward `most_steps` and MOST_TERM_DEPTH, and are false after a failure. Whoever entered lowers `depth`.
 */
bool terms_spend(struct terms *terms, size_t steps);
bool terms_enter(struct terms *terms);

/* Drops the terms from number `kept` on that the roots do not need, and renumbers the roots. */
void terms_collect(struct terms *terms, uint32_t kept, term_id *const *roots, size_t count);

/* Stores a term as it is; see build.h. */
term_id term_intern(struct terms *terms, struct term term);

/* Sets `may_be_empty` and `starts` by the term's parts. */
void term_describe(const struct terms *terms, struct term *term);

static inline term_id rule_body(const struct terms *terms, uint32_t rule)
{
    return ((const term_id *)terms->bodies.data)[rule];
}

static inline uint64_t symbol_bit(uint32_t symbol)
{
    if (symbol < 0x80)
        return UINT64_C(1) << (symbol % 62);
    return UINT64_C(1) << (symbol <= LAST_CHARACTER ? 62 : 63);
}

#endif
