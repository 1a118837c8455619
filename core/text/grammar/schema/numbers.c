/* The keywords of numbers. */
#include <math.h>

#include "text/grammar/schema/converter.h"
#include "text/grammar/schema/numerals.h"

#define MOST_STEP_PLACES 4
#define MOST_STEP_UNITS 1000000

/* `sign` is 1 for a lower bound and -1 for an upper one. */
static void tighten(struct bound *bound, struct bound other, int sign)
{
    if (other.value * sign > bound->value * sign || (other.value == bound->value && other.is_exclusive))
        *bound = other;
}

static struct bound read_bound(const struct branch *branch, const char *inclusive, const char *exclusive, int sign)
{
    struct bound bound = {sign > 0 ? -INFINITY : INFINITY, false};
    for (const struct clause *clause = branch->clauses; clause; clause = clause->next) {
        const json_t *closed = clause_keyword(clause, inclusive);
        const json_t *open = clause_keyword(clause, exclusive);
        if (closed)
            tighten(&bound, (struct bound){number_value(closed), json_is_true(open)}, sign);
        if (json_is_number(open))
            tighten(&bound, (struct bound){number_value(open), true}, sign);
    }
    return bound;
}

static struct interval read_interval(const struct branch *branch)
{
    return (struct interval){read_bound(branch, "minimum", "exclusiveMinimum", 1),
                             read_bound(branch, "maximum", "exclusiveMaximum", -1)};
}

static struct interval intersect(struct interval a, struct interval b)
{
    tighten(&a.low, b.low, 1);
    tighten(&a.high, b.high, -1);
    return a;
}

static bool is_empty(struct interval interval)
{
    if (interval.low.value == interval.high.value)
        return interval.low.is_exclusive || interval.high.is_exclusive;
    return interval.low.value > interval.high.value;
}

static struct interval only(const json_t *number)
{
    return (struct interval){{number_value(number), false}, {number_value(number), false}};
}

/* A step such as 0.1 is no double, and validators that divide by it reject some of its multiples. */
static struct step read_step(struct converter *converter, const struct branch *branch)
{
    long double common = 0;
    for (const struct clause *clause = branch->clauses; clause; clause = clause->next) {
        const json_t *given = clause_keyword(clause, "multipleOf");
        if (!given)
            continue;
        const long double value = number_value(given);
        const long double previous = common = common > 0 ? common : value;
        if (value <= 0)
            converter_fail(converter, clause->node, "multipleOf", TENON_ERR_INVALID, "it must be above 0");
        else if (fmodl(value * (1 << MOST_STEP_PLACES), 1) != 0)
            converter_fail(converter, clause->node, "multipleOf", TENON_ERR_UNSUPPORTED,
                           "only whole numbers, halves, quarters, eighths and sixteenths can be enforced");
        while (common <= MOST_STEP_UNITS && terms_spend(&converter->terms, 1) && fmodl(common, value) != 0)
            common += previous;
    }
    struct step step = {0};
    for (; converter_ok(converter) && fmodl(common, 1) != 0; step.places++)
        common *= 10;
    if (common > MOST_STEP_UNITS)
        converter_fail(converter, branch_find(branch, "multipleOf")->node, "multipleOf", TENON_ERR_UNSUPPORTED,
                       "it has too many digits to be enforced");
    step.units = converter_ok(converter) ? (uint32_t)common : 0;
    return step;
}

bool number_is_allowed(struct converter *converter, const struct branch *branch, const json_t *number)
{
    read_step(converter, branch);
    for (const struct clause *clause = branch->clauses; clause; clause = clause->next) {
        const json_t *step = clause_keyword(clause, "multipleOf");
        if (step && fmodl(number_value(number), number_value(step)) != 0)
            return false;
    }
    return !is_empty(intersect(read_interval(branch), only(number)));
}

/* Takes `gap` out of a list of intervals. False if none of them met it. */
static bool cut_out(struct converter *converter, tenon_bytes *intervals, struct interval gap)
{
    bool has_met = false;
    const size_t count = intervals->length / sizeof gap;
    for (size_t i = 0; i < count && terms_spend(&converter->terms, 1); i++) {
        struct interval *below = (struct interval *)intervals->data + i;
        if (is_empty(intersect(*below, gap)))
            continue;
        has_met = true;
        const struct interval above = {{gap.high.value, !gap.high.is_exclusive}, below->high};
        below->high = (struct bound){gap.low.value, !gap.low.is_exclusive};
        terms_append(&converter->terms, intervals, &above, sizeof above);
    }
    return has_met;
}

static void cut_out_negation(struct converter *converter, tenon_bytes *intervals, const struct clause *negated,
                             unsigned types)
{
    for (const struct branch *other = branches_of_node(converter, negated->node); other; other = other->next) {
        if (!(other->types & TYPE_NUMBER))
            continue;
        const json_t *values = branch_values(converter, other);
        for (size_t i = 0; i < json_array_size(values) && terms_spend(&converter->terms, 1); i++) {
            const json_t *value = json_array_get(values, i);
            if (json_is_number(value) && branch_allows(converter, other, value, values))
                cut_out(converter, intervals, only(value));
        }
        const bool has_holes =
            (types & TYPE_NUMBER & ~other->types) || branch_find(other, "multipleOf") || branch_has_negations(other);
        if (!values && cut_out(converter, intervals, read_interval(other)) && has_holes)
            refuse_overlap(converter, negated);
    }
}

static term_id write_interval(struct converter *converter, const struct branch *branch, struct interval interval,
                              struct step step)
{
    struct terms *terms = &converter->terms;
    const bool has_fractions = branch->types & TYPE_FRACTION;
    const term_id reals = has_fractions ? real_numerals(terms, interval, step) : NOTHING;
    const term_id numerals = term_either(terms, integer_numerals(terms, interval, step), reals);
    const bool is_huge = interval.low.value >= INT64_MAX || interval.high.value <= INT64_MIN;
    if (numerals == NOTHING && branch->clauses && (is_huge || (has_fractions && step.units == 0)))
        return converter_fail(converter, branch->clauses->node, NULL, TENON_ERR_UNSUPPORTED,
                              "the numbers between its minimum and maximum take too many digits");
    return numerals;
}

term_id write_number(struct converter *converter, const struct branch *branch)
{
    struct terms *terms = &converter->terms;
    const struct step step = read_step(converter, branch);
    const struct interval whole = read_interval(branch);
    tenon_bytes list = {0};
    terms_append(terms, &list, &whole, sizeof whole);
    for (const struct clause *clause = branch->clauses; clause; clause = clause->next)
        if (clause->is_negated)
            cut_out_negation(converter, &list, clause, branch->types);

    const struct interval *intervals = (const struct interval *)list.data;
    const size_t mark = terms_mark(terms);
    for (size_t i = 0; i < list.length / sizeof whole && converter_ok(converter); i++)
        if (!is_empty(intervals[i]) && intervals[i].low.value < INFINITY && intervals[i].high.value > -INFINITY)
            terms_push(terms, write_interval(converter, branch, intervals[i], step));
    tenon_bytes_free(&list);
    return terms_pop_choice(terms, mark);
}
