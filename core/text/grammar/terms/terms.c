#include "text/grammar/terms/terms.h"

#include <string.h>

#include "sdk/os/entropy.h"
#include "sdk/os/memory.h"

#define FIRST_CAPACITY 256
#define SIMPLER "simplify the grammar or schema"

term_id terms_fail(struct terms *terms, tenon_status code, const char *remedy, const char *format, ...)
{
    if (terms->status != TENON_OK)
        return NOTHING;
    va_list arguments;
    va_start(arguments, format);
    tenon_fault_set_list(terms->fault, code, remedy, format, arguments);
    va_end(arguments);
    terms->status = code;
    return NOTHING;
}

term_id terms_fail_memory(struct terms *terms)
{
    if (terms->status == TENON_OK)
        terms->status = tenon_fail_memory(terms->fault, "the grammar");
    return NOTHING;
}

void *terms_allocate(struct terms *terms, uint64_t count, uint64_t item_bytes)
{
    void *memory = tenon_allocate(count, item_bytes);
    if (!memory)
        terms_fail_memory(terms);
    return memory;
}

bool terms_append(struct terms *terms, tenon_bytes *bytes, const void *from, size_t count)
{
    if (tenon_bytes_append(bytes, from, count))
        return true;
    terms_fail_memory(terms);
    return false;
}

bool terms_spend(struct terms *terms, size_t steps)
{
    if (steps > terms->most_steps - terms->steps)
        terms_fail(terms, TENON_ERR_LIMIT, SIMPLER, "too large or too ambiguous: it takes more than %u steps",
                   terms->most_steps);
    else
        terms->steps += (uint32_t)steps;
    return terms->status == TENON_OK;
}

bool terms_enter(struct terms *terms)
{
    if (terms->depth == MOST_TERM_DEPTH)
        terms_fail(terms, TENON_ERR_LIMIT, SIMPLER, "more than %d levels of nesting are undecided at once",
                   MOST_TERM_DEPTH);
    if (terms->status != TENON_OK)
        return false;
    terms->depth++;
    return true;
}

static bool are_equal(const struct term *a, const struct term *b)
{
    return a->kind == b->kind && a->left == b->left && a->right == b->right && a->low == b->low && a->high == b->high;
}

/* The slot that holds this term, or the free one where it belongs. NOTHING is in no slot. */
static term_id *find_slot(const struct terms *terms, const struct term *term)
{
    const uint32_t mask = terms->capacity * 2 - 1;
    const uint64_t parts = hash_pair(terms->hash_key + term->kind, term->left, term->right);
    uint32_t at = (uint32_t)hash_pair(parts, term->low, term->high) & mask;
    while (terms->slots[at] != NOTHING && !are_equal(&terms->all[terms->slots[at]], term))
        at = (at + 1) & mask;
    return &terms->slots[at];
}

static void fill_slots(struct terms *terms)
{
    for (term_id id = EMPTY; id < terms->count; id++)
        *find_slot(terms, &terms->all[id]) = id;
}

static bool grow(struct terms *terms)
{
    if (terms->capacity == MOST_TERMS) {
        terms_fail(terms, TENON_ERR_LIMIT, SIMPLER, "too large or too ambiguous: it takes more than %d parts",
                   MOST_TERMS);
        return false;
    }
    const uint32_t capacity = terms->capacity ? terms->capacity * 2 : FIRST_CAPACITY;
    struct term *all = tenon_reallocate(terms->all, capacity, sizeof *all);
    if (!all) {
        terms_fail_memory(terms);
        return false;
    }
    terms->all = all;
    term_id *slots = terms_allocate(terms, capacity, 2 * sizeof *slots);
    if (!slots)
        return false;
    tenon_free(terms->slots);
    terms->slots = slots;
    terms->capacity = capacity;
    fill_slots(terms);
    return true;
}

static uint64_t range_bits(uint32_t low, uint32_t high)
{
    uint64_t bits = symbol_bit(low) | symbol_bit(high);
    for (uint32_t symbol = low; symbol < high && symbol < 0x80; symbol++)
        bits |= symbol_bit(symbol);
    return bits;
}

void term_describe(const struct terms *terms, struct term *term)
{
    const struct term *left = &terms->all[term->kind == TERM_RULE ? rule_body(terms, term->low) : term->left];
    const struct term *right = &terms->all[term->right];
    term->may_be_empty = left->may_be_empty;
    term->starts = left->starts;
    switch (term->kind) {
    case TERM_EMPTY:
        term->may_be_empty = true;
        break;
    case TERM_RANGE:
        term->starts = range_bits(term->low, term->high);
        break;
    case TERM_REPEAT:
        term->may_be_empty |= term->low == 0;
        break;
    case TERM_PAIR:
        term->may_be_empty &= right->may_be_empty;
        term->starts |= left->may_be_empty ? right->starts : 0;
        break;
    case TERM_CHOICE:
        term->may_be_empty |= right->may_be_empty;
        term->starts |= right->starts;
        break;
    case TERM_BOTH:
        term->may_be_empty &= right->may_be_empty;
        term->starts &= right->starts;
        break;
    case TERM_NOT:
        term->may_be_empty = !left->may_be_empty;
        term->starts = UINT64_MAX;
        break;
    default:
        break;
    }
}

term_id term_intern(struct terms *terms, struct term term)
{
    if (!terms_spend(terms, 1) || (terms->count == terms->capacity && !grow(terms)))
        return NOTHING;
    term_id *slot = find_slot(terms, &term);
    if (*slot == NOTHING) {
        term_describe(terms, &term);
        terms->all[terms->count] = term;
        *slot = terms->count++;
    }
    return *slot;
}

tenon_status terms_open(struct terms *terms, tenon_fault *fault)
{

    *terms = (struct terms){.hash_key = tenon_entropy(), .most_steps = MOST_STEPS, .fault = fault};
    if (!grow(terms))
        return terms->status;
    terms->all[terms->count++] = (struct term){.kind = TERM_NOTHING};
    term_intern(terms, (struct term){.kind = TERM_EMPTY});
    term_intern(terms, (struct term){.kind = TERM_NOT, .left = NOTHING});
    return terms->status;
}

void terms_free(struct terms *terms)
{
    tenon_free(terms->all);
    tenon_free(terms->slots);
    tenon_bytes_free(&terms->bodies);
    tenon_bytes_free(&terms->stack);
    memo_free(&terms->derivatives);
}

void terms_resume(struct terms *terms, tenon_fault *fault)
{
    if (terms->stack.failed)
        tenon_bytes_free(&terms->stack);
    terms->steps = 0;
    terms->most_steps = MOST_TOKEN_STEPS;
    terms->status = TENON_OK;
    terms->fault = fault;
}

/* Parts come before their wholes, so one pass down finds what is needed and one pass up moves it. The order stays, and
 * with it that of choices. Meanwhile the hash table holds the new numbers. */
void terms_collect(struct terms *terms, uint32_t kept, term_id *const *roots, size_t count)
{
    term_id *moved = terms->slots;
    memset(moved, 0, terms->count * sizeof *moved);
    for (size_t i = 0; i < count; i++)
        moved[*roots[i]] = 1;
    for (term_id id = terms->count; id-- > kept;)
        if (moved[id])
            moved[terms->all[id].left] = moved[terms->all[id].right] = 1;
    for (term_id id = 0; id < kept; id++)
        moved[id] = id;

    uint32_t next = kept;
    for (term_id id = kept; id < terms->count; id++) {
        if (!moved[id])
            continue;
        struct term term = terms->all[id];
        term.left = moved[term.left];
        term.right = moved[term.right];
        terms->all[next] = term;
        moved[id] = next++;
    }
    for (size_t i = 0; i < count; i++)
        *roots[i] = moved[*roots[i]];
    terms->count = next;
    memset(terms->slots, 0, 2 * sizeof *terms->slots * terms->capacity);
    fill_slots(terms);
    memo_free(&terms->derivatives);
}
