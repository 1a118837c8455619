#include "text/grammar/terms/automaton.h"

#include "sdk/checked.h"
#include "text/grammar/terms/alphabet.h"
#include "text/grammar/terms/derive.h"

/* To count characters takes a rule for each state and length. A bound on length is lowered to fit in so many, but not
 * below the shortest text plus the margin. */
#define COUNTING_RULES 8192
#define LENGTH_MARGIN 64

struct edge {
    uint32_t from, to;
    term_id label;
};

struct state {
    term_id language;
    uint32_t first_edge;
    uint32_t distance; /* to the nearest end, or UNBOUNDED */
};

/* A state after so many characters. */
struct place {
    uint32_t state, length;
    term_id rule;
};

struct automaton {
    struct terms *terms;
    struct alphabet alphabet;
    struct memo numbers; /* of the states, by language */
    tenon_bytes states, edges;
    struct range lengths;
    struct memo rules; /* by state + 1 and length */
    tenon_bytes places;
};

static struct state *state_at(const struct automaton *automaton, uint32_t number)
{
    return (struct state *)automaton->states.data + number;
}

static uint32_t state_count(const struct automaton *automaton)
{
    return (uint32_t)(automaton->states.length / sizeof(struct state));
}

static struct edge *edge_at(const struct automaton *automaton, uint32_t number)
{
    return (struct edge *)automaton->edges.data + number;
}

static uint32_t edge_count(const struct automaton *automaton)
{
    return (uint32_t)(automaton->edges.length / sizeof(struct edge));
}

static uint32_t find_state(struct automaton *automaton, term_id language)
{
    struct terms *terms = automaton->terms;
    uint32_t number = 0;
    if (memo_find(&automaton->numbers, language, 0, &number))
        return number;
    number = state_count(automaton);
    if (number == MOST_AUTOMATON_STATES)
        terms_fail(terms, TENON_ERR_LIMIT, "simplify the pattern", "it takes an automaton of more than %d states",
                   MOST_AUTOMATON_STATES);
    const struct state state = {language, 0, terms->all[language].may_be_empty ? 0 : UNBOUNDED};
    terms_append(terms, &automaton->states, &state, sizeof state);
    if (!memo_add(&automaton->numbers, language, 0, number))
        terms_fail_memory(terms);
    return number;
}

static void add_edge(struct automaton *automaton, uint32_t from, term_id language, term_id range)
{
    struct terms *terms = automaton->terms;
    if (language == NOTHING || range == NOTHING)
        return;
    const uint32_t to = find_state(automaton, language);
    for (uint32_t i = state_at(automaton, from)->first_edge; i < edge_count(automaton) && terms_spend(terms, 1); i++) {
        struct edge *edge = edge_at(automaton, i);
        if (edge->to == to) {
            edge->label = term_either(terms, edge->label, range);
            return;
        }
    }
    terms_append(terms, &automaton->edges, &(struct edge){from, to, range}, sizeof(struct edge));
}

static void explore_state(struct automaton *automaton, uint32_t number)
{
    struct terms *terms = automaton->terms;
    const uint32_t *firsts = automaton->alphabet.firsts;
    const uint32_t count = automaton->alphabet.character_count;
    const term_id language = state_at(automaton, number)->language;
    state_at(automaton, number)->first_edge = edge_count(automaton);
    for (uint32_t start = 0, end = 1; start < count && terms_spend(terms, 1); start = end++) {
        const term_id next = term_derive(terms, language, firsts[start]);
        while (end < count && terms_spend(terms, 1) && term_derive(terms, language, firsts[end]) == next)
            end++;
        add_edge(automaton, number, next, term_range(terms, firsts[start], firsts[end] - 1));
    }
}

/* Most edges lead to later states, so going backwards settles nearly all in the first round. */
static void find_distances(struct automaton *automaton)
{
    for (bool has_changed = true; has_changed && terms_spend(automaton->terms, edge_count(automaton));) {
        has_changed = false;
        for (uint32_t i = edge_count(automaton); i-- > 0;) {
            struct state *from = state_at(automaton, edge_at(automaton, i)->from);
            const uint32_t onward = state_at(automaton, edge_at(automaton, i)->to)->distance;
            if (onward != UNBOUNDED && onward + 1 < from->distance) {
                from->distance = onward + 1;
                has_changed = true;
            }
        }
    }
}

static term_id find_rule(struct automaton *automaton, uint32_t state, uint32_t length)
{
    struct terms *terms = automaton->terms;
    const uint32_t distance = state_at(automaton, state)->distance;
    if (automaton->lengths.high == UNBOUNDED)
        length = (uint32_t)tenon_min(length, automaton->lengths.low);
    if (distance == UNBOUNDED || (uint64_t)length + distance > automaton->lengths.high)
        return NOTHING;
    term_id rule = NOTHING;
    if (memo_find(&automaton->rules, state + 1, length, &rule))
        return rule;
    rule = term_rule(terms);
    terms_append(terms, &automaton->places, &(struct place){state, length, rule}, sizeof(struct place));
    return memo_add(&automaton->rules, state + 1, length, rule) ? rule : terms_fail_memory(terms);
}

static void define_rule(struct automaton *automaton, struct place place)
{
    struct terms *terms = automaton->terms;
    const struct state *state = state_at(automaton, place.state);
    const size_t mark = terms_mark(terms);
    if (state->distance == 0 && place.length >= automaton->lengths.low)
        terms_push(terms, EMPTY);
    for (uint32_t i = state->first_edge; i < edge_count(automaton) && edge_at(automaton, i)->from == place.state; i++) {
        const struct edge *edge = edge_at(automaton, i);
        terms_push(terms, term_pair(terms, edge->label, find_rule(automaton, edge->to, place.length + 1)));
    }
    term_define(terms, place.rule, terms_pop_choice(terms, mark));
}

static term_id write_rules(struct automaton *automaton, spelling *spell)
{
    struct terms *terms = automaton->terms;
    struct range *lengths = &automaton->lengths;
    if (lengths->high != UNBOUNDED) {
        const uint64_t shortest = tenon_max(lengths->low, state_at(automaton, 0)->distance);
        const uint64_t fitting =
            tenon_max(COUNTING_RULES / tenon_max(state_count(automaton), 1), shortest + LENGTH_MARGIN);
        lengths->high = (uint32_t)tenon_min(lengths->high, fitting);
    }
    for (uint32_t i = 0; spell && i < edge_count(automaton); i++)
        edge_at(automaton, i)->label = spell(terms, edge_at(automaton, i)->label);
    const term_id start = find_rule(automaton, 0, 0);
    for (size_t i = 0; i < automaton->places.length / sizeof(struct place) && terms->status == TENON_OK; i++)
        define_rule(automaton, ((const struct place *)automaton->places.data)[i]);
    return start;
}

term_id automaton_write(struct terms *terms, term_id language, struct range lengths, spelling *spell)
{
    struct automaton automaton = {.terms = terms, .lengths = lengths};
    alphabet_make(&automaton.alphabet, terms, language);
    find_state(&automaton, language);
    for (uint32_t i = 0; i < state_count(&automaton) && terms->status == TENON_OK; i++)
        explore_state(&automaton, i);
    find_distances(&automaton);
    const term_id start = terms->status == TENON_OK ? write_rules(&automaton, spell) : NOTHING;
    alphabet_free(&automaton.alphabet);
    memo_free(&automaton.numbers);
    memo_free(&automaton.rules);
    tenon_bytes_free(&automaton.states);
    tenon_bytes_free(&automaton.edges);
    tenon_bytes_free(&automaton.places);
    return start;
}
