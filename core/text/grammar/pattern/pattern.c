#include "text/grammar/pattern/pattern.h"

#include "text/grammar/pattern/reader.h"

term_id pattern_fail(struct scanner *scanner, tenon_status code, const char *problem)
{
    return terms_fail(scanner->terms, code, "rewrite the pattern; docs/grammars.md says what it may use",
                      "%s, near byte %zu of the pattern", problem, scanner->at);
}

static term_id read_choice(struct scanner *scanner, uint32_t depth);

static term_id read_group(struct scanner *scanner, uint32_t depth)
{
    struct terms *terms = scanner->terms;
    if (depth == MOST_GROUP_DEPTH)
        return pattern_fail(scanner, TENON_ERR_LIMIT, "groups are nested too deep");
    term_id assertion = ANYTHING;
    if (scanner_take(scanner, "?=")) {
        assertion = term_symbol(terms, IS_AHEAD);
    } else if (scanner_take(scanner, "?!")) {
        assertion = term_symbol(terms, IS_NOT_AHEAD);
    } else if (scanner_take(scanner, "?<") || scanner_take(scanner, "?P<")) {
        if (scan_name(scanner) == 0 || !scanner_take(scanner, ">"))
            return pattern_fail(scanner, TENON_ERR_UNSUPPORTED, "a lookbehind cannot be enforced");
    } else if (scanner_take(scanner, "?") && !scanner_take(scanner, ":")) {
        return pattern_fail(scanner, TENON_ERR_UNSUPPORTED, "flags and groups of this kind cannot be enforced");
    }
    const term_id group = read_choice(scanner, depth + 1);
    if (!scanner_take(scanner, ")"))
        return pattern_fail(scanner, TENON_ERR_INVALID, "a ( is not closed");
    if (assertion == ANYTHING)
        return group;
    return term_intern(terms, (struct term){.kind = TERM_BOTH, .left = group, .right = assertion});
}

/* A brace that starts no count is an ordinary character. */
static bool read_counts(struct scanner *scanner, struct range *counts)
{
    *counts = (struct range){scanner_peek(scanner) == '+', scanner_peek(scanner) == '?' ? 1 : UNBOUNDED};
    if (scanner_take(scanner, "*") || scanner_take(scanner, "+") || scanner_take(scanner, "?"))
        return true;
    const size_t start = scanner->at;
    if (scanner_take(scanner, "{") && scan_number(scanner, &counts->low)) {
        if (scanner_take(scanner, ","))
            scan_number(scanner, &counts->high);
        else
            counts->high = counts->low;
        if (scanner_take(scanner, "}"))
            return true;
    } else if (scanner->at > start && scanner_peek(scanner) == ',') {
        pattern_fail(scanner, TENON_ERR_UNSUPPORTED, "{, has no agreed meaning: write {0,");
    }
    scanner->at = start;
    return false;
}

static term_id read_item(struct scanner *scanner, uint32_t depth)
{
    struct terms *terms = scanner->terms;
    struct range counts;
    if (scanner_take(scanner, "^") || scanner_take(scanner, "\\A"))
        return term_symbol(terms, AT_START);
    if (scanner_take(scanner, "$") || scanner_take(scanner, "\\Z") || scanner_take(scanner, "\\z"))
        return term_symbol(terms, AT_END);
    if (read_counts(scanner, &counts))
        return pattern_fail(scanner, TENON_ERR_INVALID, "there is nothing to repeat");

    const term_id item = scanner_take(scanner, "(") ? read_group(scanner, depth) : pattern_read_set(scanner);
    if (!read_counts(scanner, &counts))
        return item;
    if (counts.low > counts.high)
        return pattern_fail(scanner, TENON_ERR_INVALID, "the counts run backwards");
    scanner_take(scanner, "?"); /* Laziness does not change what matches. */
    return term_repeat(terms, item, counts.low, counts.high);
}

static term_id read_choice(struct scanner *scanner, uint32_t depth)
{
    struct terms *terms = scanner->terms;
    const size_t choices = terms_mark(terms);
    do {
        const size_t items = terms_mark(terms);
        while (terms->status == TENON_OK && scanner->at < scanner->length && scanner_peek(scanner) != '|' &&
               scanner_peek(scanner) != ')')
            terms_push(terms, read_item(scanner, depth));
        terms_push(terms, terms_pop_sequence(terms, items));
    } while (scanner_take(scanner, "|"));
    return terms_pop_choice(terms, choices);
}

term_id pattern_language(struct terms *terms, const char *pattern, size_t length)
{
    struct scanner scanner = {terms, NULL, pattern, length, 0};
    const term_id read = read_choice(&scanner, 0);
    if (scanner.at < length)
        return pattern_fail(&scanner, TENON_ERR_INVALID, "a ) closes nothing");
    return pattern_resolve(terms, read);
}
