#include "text/grammar/gbnf/parse.h"

#include <jansson.h>

#include "text/grammar/gbnf/scanner.h"
#include "text/grammar/terms/rules.h"

struct rule {
    term_id term;
    bool is_defined;
    size_t at, length; /* of its name: in the definition, or until then where it was first used */
};

struct parser {
    struct scanner scanner;
    json_t *numbers; /* of the rules, by name */
    tenon_bytes rules;
    tenon_bytes *names;
    uint32_t depth;
};

static term_id parse_choice(struct parser *parser);

static struct rule *rule_at(const struct parser *parser, size_t number)
{
    return (struct rule *)parser->rules.data + number;
}

/* Lasts until the next call. NULL after a failure. */
static struct rule *find_rule(struct parser *parser, size_t at, size_t length)
{
    struct terms *terms = parser->scanner.terms;
    const char *name = parser->scanner.text + at;
    if (parser->names)
        terms_append(terms, parser->names, &at, sizeof at);
    const json_t *known = json_object_getn(parser->numbers, name, length);
    if (known)
        return rule_at(parser, (size_t)json_integer_value(known));

    const size_t number = parser->rules.length / sizeof(struct rule);
    const struct rule rule = {term_rule(terms), false, at, length};
    if (json_object_setn_new_nocheck(parser->numbers, name, length, json_integer((json_int_t)number)) != 0)
        terms_fail_memory(terms);
    terms_append(terms, &parser->rules, &rule, sizeof rule);
    return terms->status == TENON_OK ? rule_at(parser, number) : NULL;
}

static term_id parse_group(struct parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    const size_t opening = scanner->at++;
    if (parser->depth == MOST_GROUP_DEPTH)
        return scanner_fail(scanner, opening, TENON_ERR_LIMIT, "groups are nested more than %d deep", MOST_GROUP_DEPTH);
    parser->depth++;
    const term_id group = parse_choice(parser);
    parser->depth--;
    if (!scanner_take(scanner, ")"))
        return scanner_fail(scanner, opening, TENON_ERR_INVALID, "this ( is not closed");
    return group;
}

static term_id parse_item(struct parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    switch (scanner_peek(scanner)) {
    case '"':
        return scan_literal(scanner);
    case '[':
        return scan_class(scanner);
    case '<':
    case '!':
        return scan_token(scanner);
    case '(':
        return parse_group(parser);
    case '.':
        scanner->at++;
        return term_any_character(scanner->terms);
    default:
        break;
    }
    const size_t start = scanner->at;
    if (scan_name(scanner) == 0)
        return scanner_fail(scanner, start, TENON_ERR_INVALID, "expected a name, a literal, a class, a token or a (");
    const struct rule *rule = find_rule(parser, start, scanner->at - start);
    return rule ? rule->term : NOTHING;
}

static struct range parse_counts(struct scanner *scanner)
{
    const size_t opening = scanner->at - 1;
    struct range counts = {0, UNBOUNDED};
    scanner_skip(scanner);
    bool has_number = scan_number(scanner, &counts.low);
    scanner_skip(scanner);
    if (scanner_take(scanner, ",")) {
        scanner_skip(scanner);
        has_number |= scan_number(scanner, &counts.high);
        scanner_skip(scanner);
    } else {
        counts.high = counts.low;
    }
    if (!has_number || !scanner_take(scanner, "}") || counts.low > counts.high)
        scanner_fail(scanner, opening, TENON_ERR_INVALID, "expected {m}, {m,} or {m,n}, with m no more than n");
    return counts;
}

static term_id parse_repeated(struct parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    for (term_id item = parse_item(parser);;) {
        struct range counts = {0, UNBOUNDED};
        scanner_skip(scanner);
        if (scanner_take(scanner, "+"))
            counts.low = 1;
        else if (scanner_take(scanner, "?"))
            counts.high = 1;
        else if (scanner_take(scanner, "{"))
            counts = parse_counts(scanner);
        else if (!scanner_take(scanner, "*"))
            return item;
        item = term_repeat(scanner->terms, item, counts.low, counts.high);
    }
}

/* Line breaks mean nothing: a rule ends where the next begins. */
static bool ends_sequence(struct scanner scanner)
{
    const char next = scanner_peek(&scanner);
    if (scan_name(&scanner) == 0)
        return next == '\0' || next == '|' || next == '&' || next == ')';
    scanner_skip(&scanner);
    return scanner_take(&scanner, "::=");
}

static term_id parse_sequence(struct parser *parser)
{
    struct terms *terms = parser->scanner.terms;
    const size_t items = terms_mark(terms);
    scanner_skip(&parser->scanner);
    while (!ends_sequence(parser->scanner))
        terms_push(terms, parse_repeated(parser));
    return terms_pop_sequence(terms, items);
}

static term_id parse_choice(struct parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    struct terms *terms = scanner->terms;
    const size_t choices = terms_mark(terms);
    do {
        term_id sequence = parse_sequence(parser);
        while (scanner_take(scanner, "&"))
            sequence = term_both(terms, sequence, parse_sequence(parser));
        terms_push(terms, sequence);
    } while (scanner_take(scanner, "|"));
    return terms_pop_choice(terms, choices);
}

static void fail_at_rule(struct parser *parser, const struct rule *rule, const char *problem)
{
    scanner_fail(&parser->scanner, rule->at, TENON_ERR_INVALID, "the rule \"%.*s\" %s", (int)rule->length,
                 parser->scanner.text + rule->at, problem);
}

static void parse_rule(struct parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    const size_t start = scanner->at;
    const size_t length = scan_name(scanner);
    scanner_skip(scanner);
    if (length == 0 || !scanner_take(scanner, "::=")) {
        scanner_fail(scanner, scanner->at, TENON_ERR_INVALID, "expected a rule, as in name ::= \"text\"");
        return;
    }
    struct rule *rule = find_rule(parser, start, length);
    if (!rule)
        return;
    rule->at = start;
    if (rule->is_defined)
        fail_at_rule(parser, rule, "is defined twice");
    rule->is_defined = true;
    const term_id term = rule->term;
    term_define(scanner->terms, term, parse_choice(parser));
}

static term_id check_rules(struct parser *parser, const char *root)
{
    struct terms *terms = parser->scanner.terms;
    const size_t count = parser->rules.length / sizeof(struct rule);
    for (size_t i = 0; i < count; i++)
        if (!rule_at(parser, i)->is_defined)
            fail_at_rule(parser, rule_at(parser, i), "is not defined");
    const json_t *number = json_object_get(parser->numbers, root);
    if (!number)
        return terms_fail(terms, TENON_ERR_INVALID, "define it, as the rule to start from",
                          "the grammar has no rule \"%s\"", root);

    const term_id circular = rules_analyse(terms);
    for (size_t i = 0; i < count; i++)
        if (rule_at(parser, i)->term == circular)
            fail_at_rule(parser, rule_at(parser, i), "is left-recursive: write a ::= a b | c as a ::= c b*");
    const struct rule *start = rule_at(parser, (size_t)json_integer_value(number));
    if (!term_is_possible(terms, start->term))
        fail_at_rule(parser, start, "matches no finite text");
    return start->term;
}

term_id gbnf_parse(struct terms *terms, const struct token_index *index, const char *text, size_t length,
                   const char *root, tenon_bytes *names)
{
    if (length > MOST_GRAMMAR_BYTES)
        return terms_fail(terms, TENON_ERR_LIMIT, "shorten it", "the grammar has %zu bytes, and the limit is %d",
                          length, MOST_GRAMMAR_BYTES);
    struct parser parser = {.scanner = {terms, index, text, length, 0}, .numbers = json_object(), .names = names};
    if (!parser.numbers)
        return terms_fail_memory(terms);
    scanner_skip(&parser.scanner);
    while (terms->status == TENON_OK && parser.scanner.at < length)
        parse_rule(&parser);
    const term_id start = terms->status == TENON_OK ? check_rules(&parser, root) : NOTHING;
    json_decref(parser.numbers);
    tenon_bytes_free(&parser.rules);
    return start;
}
