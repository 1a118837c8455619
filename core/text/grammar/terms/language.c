/* Writing a language as it stands where that is possible, which keeps counted repeats small. */
#include "sdk/checked.h"
#include "text/grammar/terms/automaton.h"

struct writer {
    struct terms *terms;
    spelling *spell;
    struct memo written;
};

term_id language_without(struct terms *terms, term_id parts)
{
    return term_not(terms, term_triple(terms, ANYTHING, parts, ANYTHING));
}

static term_id write_term(struct writer *writer, term_id language);

static term_id write_parts(struct writer *writer, term_id language)
{
    struct terms *terms = writer->terms;
    const struct term term = terms->all[language];
    const size_t mark = terms_mark(terms);
    if (language == ANYTHING)
        return term_repeat(terms, write_term(writer, term_any_character(terms)), 0, UNBOUNDED);
    if (term_is_set(terms, language))
        return writer->spell ? writer->spell(terms, language) : language;
    switch (term.kind) {
    case TERM_REPEAT:
        return term_repeat(terms, write_term(writer, term.left), term.low, term.high);
    case TERM_PAIR:
        for (; terms->all[language].kind == TERM_PAIR; language = terms->all[language].right)
            terms_push(terms, write_term(writer, terms->all[language].left));
        terms_push(terms, write_term(writer, language));
        return terms_pop_sequence(terms, mark);
    case TERM_CHOICE:
        while (language != NOTHING)
            terms_push(terms, write_term(writer, term_next_choice(terms, &language)));
        return terms_pop_choice(terms, mark);
    default:
        return automaton_write(terms, language, ANY_LENGTH, writer->spell);
    }
}

static term_id write_term(struct writer *writer, term_id language)
{
    struct terms *terms = writer->terms;
    term_id written = NOTHING;
    if (language == NOTHING || language == EMPTY)
        return language;
    if (memo_find(&writer->written, language, 0, &written) || !terms_enter(terms))
        return written;
    written = write_parts(writer, language);
    terms->depth--;
    return memo_add(&writer->written, language, 0, written) ? written : terms_fail_memory(terms);
}

static uint32_t saturate(uint64_t length)
{
    return (uint32_t)tenon_min(length, UNBOUNDED);
}

/* Bounds on the lengths of its texts, though not always the tightest. */
static struct range measure(struct terms *terms, term_id language)
{
    struct range sum = {0, 0};
    if (!terms_enter(terms))
        return sum;
    while (language != EMPTY && language != NOTHING && terms_spend(terms, 1)) {
        const bool is_pair = terms->all[language].kind == TERM_PAIR;
        term_id item = is_pair ? terms->all[language].left : language;
        const struct term term = terms->all[item];
        struct range part = term.kind == TERM_RANGE ? (struct range){1, 1} : ANY_LENGTH;
        if (term.kind == TERM_PAIR) {
            part = measure(terms, item);
        } else if (term.kind == TERM_REPEAT) {
            part = measure(terms, term.left);
            part = (struct range){saturate((uint64_t)part.low * term.low), saturate((uint64_t)part.high * term.high)};
        } else if (term.kind == TERM_CHOICE) {
            for (part = (struct range){UNBOUNDED, 0}; item != NOTHING;) {
                const struct range one = measure(terms, term_next_choice(terms, &item));
                part = (struct range){saturate(tenon_min(part.low, one.low)), saturate(tenon_max(part.high, one.high))};
            }
        }
        sum = (struct range){saturate((uint64_t)sum.low + part.low), saturate((uint64_t)sum.high + part.high)};
        language = is_pair ? terms->all[language].right : EMPTY;
    }
    terms->depth--;
    return sum;
}

term_id language_write(struct terms *terms, term_id language, struct range lengths, spelling *spell)
{
    if (language == NOTHING || lengths.low > lengths.high)
        return NOTHING;
    if (language == ANYTHING)
        language = term_repeat(terms, term_any_character(terms), 0, UNBOUNDED);
    const struct term term = terms->all[language];
    if (term.kind == TERM_REPEAT && term_is_set(terms, term.left)) {
        language = term_repeat(terms, term.left, saturate(tenon_max(term.low, lengths.low)),
                               saturate(tenon_min(term.high, lengths.high)));
    } else {
        const struct range own = measure(terms, language);
        if (own.low < lengths.low || own.high > lengths.high)
            return automaton_write(terms, language, lengths, spell);
    }
    struct writer writer = {terms, spell, {0}};
    const term_id written = write_term(&writer, language);
    memo_free(&writer.written);
    return written;
}
