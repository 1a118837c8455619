/* The keywords of strings. */
#include "text/grammar/pattern/pattern.h"
#include "text/grammar/schema/syntax.h"
#include "text/grammar/terms/derive.h"

term_id find_pattern(struct converter *converter, const struct node *node, const char *keyword, struct key pattern)
{
    terms_spend(&converter->terms, 1 + pattern.length / 16);
    const json_t *known = json_object_getn(converter->patterns, pattern.text, pattern.length);
    if (known)
        return (term_id)json_integer_value(known);
    const term_id language = pattern_language(&converter->terms, pattern.text, pattern.length);
    if (json_object_setn_new_nocheck(converter->patterns, pattern.text, pattern.length, json_integer(language)) != 0)
        terms_fail_memory(&converter->terms);
    converter_locate(converter, node, keyword);
    return language;
}

static struct range read_lengths(const struct branch *branch)
{
    return branch_counts(branch, "minLength", "maxLength");
}

static term_id read_patterns(struct converter *converter, const struct branch *branch, bool with_formats)
{
    term_id language = ANYTHING;
    for (const struct clause *clause = branch->clauses; clause; clause = clause->next) {
        const json_t *pattern = clause_keyword(clause, "pattern");
        if (pattern)
            language = term_both(&converter->terms, language,
                                 find_pattern(converter, clause->node, "pattern", key_of_string(pattern)));
        if (with_formats)
            language = term_both(&converter->terms, language, find_format(converter, clause));
    }
    return language;
}

static term_id read_negations(struct converter *converter, const struct branch *branch)
{
    struct terms *terms = &converter->terms;
    const size_t mark = terms_mark(terms);
    for (const struct clause *clause = branch->clauses; clause; clause = clause->next)
        if (clause->is_negated)
            terms_push(terms, strings_of(converter, &(struct clause){clause->node, false, NULL}));
    return term_not(terms, terms_pop_choice(terms, mark));
}

static void push_strings(struct converter *converter, const struct branch *branch)
{
    struct terms *terms = &converter->terms;
    const json_t *values = branch_values(converter, branch);
    for (size_t i = 0; i < json_array_size(values) && terms_spend(terms, 1); i++) {
        const json_t *value = json_array_get(values, i);
        if (json_is_string(value) && branch_allows(converter, branch, value, values))
            terms_push(terms, term_text(terms, json_string_value(value), json_string_length(value)));
    }
    if (values)
        return;
    const struct range lengths = read_lengths(branch);
    term_id language = term_both(terms, read_patterns(converter, branch, true), read_negations(converter, branch));
    if (lengths.low > 0 || lengths.high != UNBOUNDED)
        language = term_both(terms, language, term_repeat(terms, term_any_character(terms), lengths.low, lengths.high));
    terms_push(terms, language);
}

term_id strings_of(struct converter *converter, const struct clause *clauses)
{
    if (!converter_enter(converter))
        return NOTHING;
    const size_t mark = terms_mark(&converter->terms);
    for (const struct branch *branch = branches_of(converter, clauses); branch; branch = branch->next)
        if (branch->types & TYPE_STRING)
            push_strings(converter, branch);
    converter->depth--;
    return terms_pop_choice(&converter->terms, mark);
}

/* A listed value is taken to have its format. */
bool string_is_allowed(struct converter *converter, const struct branch *branch, const json_t *string)
{
    const struct key text = key_of_string(string);
    const struct range lengths = read_lengths(branch);
    size_t characters = 0;
    for (size_t i = 0; i < text.length; i++)
        characters += (text.text[i] & 0xC0) != 0x80;
    return terms_spend(&converter->terms, text.length / 16) && characters >= lengths.low &&
           characters <= lengths.high &&
           term_matches(&converter->terms, read_patterns(converter, branch, false), text.text, text.length);
}

term_id write_string(struct converter *converter, const struct branch *branch, enum setting setting)
{
    struct terms *terms = &converter->terms;
    const term_id not_excluded = read_negations(converter, branch);
    const term_id formatted = term_both(terms, read_patterns(converter, branch, true), not_excluded);
    const term_id written = syntax_string(converter, formatted, read_lengths(branch), setting);
    if (written != NOTHING || !branch_find(branch, "pattern"))
        return written;

    /* Some generators give a format's name to a pattern that contradicts it, such as a time without a zone. */
    const term_id unformatted = term_both(terms, read_patterns(converter, branch, false), not_excluded);
    return syntax_string(converter, unformatted, read_lengths(branch), setting);
}
