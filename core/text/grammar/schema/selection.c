#include "text/grammar/schema/selection.h"

#include "sdk/checked.h"

static term_id write_others(struct terms *terms, const struct selection *selection, term_id separator, uint32_t written)
{
    const struct range counts = selection->counts;
    const term_id further = term_pair(terms, separator, selection->other);
    const uint32_t room = counts.high == UNBOUNDED ? UNBOUNDED : counts.high - written;
    if (written + 1 < counts.low || (written == 0 && room == 0))
        return NOTHING;
    if (written > 0)
        return term_repeat(terms, further, written < counts.low, room);
    return term_pair(terms, selection->other, term_repeat(terms, further, 0, room == UNBOUNDED ? room : room - 1));
}

/* Works back from the end. `rests[n]` is what may follow once n parts are written; without a most, the last one
 * stands for any greater number too. */
term_id write_selection(struct converter *converter, struct selection selection, const char *brackets,
                        enum setting setting)
{
    struct terms *terms = &converter->terms;
    if (selection.counts.low > tenon_min(selection.counts.high, selection.count + 1))
        return NOTHING;
    if (selection.other == NOTHING && selection.counts.high >= selection.count)
        selection.counts.high = UNBOUNDED;
    const bool has_most = selection.counts.high != UNBOUNDED;
    const uint32_t last =
        (uint32_t)(has_most ? tenon_min(selection.counts.high, selection.count) : tenon_max(selection.counts.low, 1));
    term_id *rests = converter_allocate(converter, last + 2, sizeof *rests);
    if (!rests)
        return NOTHING;
    const term_id separator = syntax_separator(converter, setting);
    for (uint32_t written = 0; written <= last; written++)
        rests[written] = write_others(terms, &selection, separator, written);

    bool may_be_empty = selection.counts.low == 0;
    for (size_t i = selection.count; i-- > 0 && terms_spend(terms, last);) {
        const struct part part = selection.parts[i];
        const term_id further = term_pair(terms, separator, part.term);
        may_be_empty &= !part.is_required;
        for (uint32_t written = 0; written <= last; written++) {
            if (written == last && !has_most) {
                rests[last] = term_pair(terms, term_repeat(terms, further, part.is_required, 1), rests[last]);
            } else {
                const term_id taken = term_pair(terms, written > 0 ? further : part.term, rests[written + 1]);
                rests[written] = term_either(terms, taken, part.is_required ? NOTHING : rests[written]);
            }
        }
    }
    return syntax_enclose(converter, brackets, rests[0], may_be_empty, setting);
}
