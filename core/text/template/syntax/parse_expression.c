/* Expressions, from the tightest binding to the loosest. */
#include "text/template/builtins/builtin.h"
#include "text/template/syntax/parser.h"
#include "text/template/values/strings.h"

static struct syntax *constant(struct parser *parser, struct value value)
{
    struct syntax *node = parser_node(parser, SYNTAX_CONSTANT, NULL);
    node->value = value;
    return node;
}

static struct syntax *parse_name(struct parser *parser)
{
    const struct value name = parser_take(parser)->value;
    if (string_is(name, "true") || string_is(name, "True"))
        return constant(parser, value_bool(true));
    if (string_is(name, "false") || string_is(name, "False"))
        return constant(parser, value_bool(false));
    if (string_is(name, "none") || string_is(name, "None"))
        return constant(parser, value_of_kind(VALUE_NONE));

    if (string_is(name, "varargs"))
        parser->special_names |= USES_VARARGS;
    else if (string_is(name, "kwargs"))
        parser->special_names |= USES_KWARGS;
    else if (string_is(name, "caller"))
        parser->special_names |= USES_CALLER;
    struct syntax *node = parser_node(parser, SYNTAX_NAME, NULL);
    node->value = name;
    return node;
}

static struct syntax *parse_adjacent_strings(struct parser *parser)
{
    struct value string = value_string("");
    while (parser_peek(parser)->kind == LEXEME_STRING)
        string_append(parser->render, &string, parser_take(parser)->value);
    return constant(parser, string);
}

static struct syntax *parse_container(struct parser *parser, enum syntax_kind kind, const char *closer)
{
    struct syntax *node = parser_node(parser, kind, NULL);
    for (struct syntax **end = &node->items; parser_more_items(parser, !node->items, closer);) {
        end = parser_link(end, syntax_parse_expression(parser));
        if (kind == SYNTAX_DICT) {
            parser_expect(parser, ":");
            end = parser_link(end, syntax_parse_expression(parser));
        }
    }
    return node;
}

static struct syntax *parse_primary(struct parser *parser)
{
    const enum lexeme_kind kind = parser_peek(parser)->kind;
    if (kind == LEXEME_NAME)
        return parse_name(parser);
    if (kind == LEXEME_STRING)
        return parse_adjacent_strings(parser);
    if (kind == LEXEME_NUMBER)
        return constant(parser, parser_take(parser)->value);
    if (parser_accept(parser, "["))
        return parse_container(parser, SYNTAX_LIST, "]");
    if (parser_accept(parser, "{"))
        return parse_container(parser, SYNTAX_DICT, "}");
    if (!parser_accept(parser, "(")) {
        parser_refuse(parser, "an expression");
        return &parser->spare;
    }
    struct syntax *node = parser_sees(parser, ")") ? parser_node(parser, SYNTAX_TUPLE, NULL)
                                                   : syntax_parse_tuple(parser, syntax_parse_expression);
    parser_expect(parser, ")");
    return node;
}

static struct syntax *parse_argument(struct parser *parser)
{
    if (parser_accept(parser, "*"))
        return parser_node(parser, SYNTAX_SPREAD, syntax_parse_expression(parser));
    if (parser_accept(parser, "**"))
        return parser_node(parser, SYNTAX_SPREAD_DICT, syntax_parse_expression(parser));
    const struct lexeme *first = parser_peek(parser);
    if (first->kind != LEXEME_NAME || !parser_lexeme_is(first + 1, "="))
        return syntax_parse_expression(parser);
    parser_take(parser);
    parser_take(parser);
    struct syntax *keyword = parser_node(parser, SYNTAX_KEYWORD, syntax_parse_expression(parser));
    keyword->value = first->value;
    return keyword;
}

/* From just after the opening bracket. */
static struct syntax *parse_arguments(struct parser *parser, struct syntax *call)
{
    for (struct syntax **end = &call->items; parser_more_items(parser, !call->items, ")");)
        end = parser_link(end, parse_argument(parser));
    return call;
}

static struct syntax *parse_bound(struct parser *parser)
{
    if (parser_sees(parser, ":") || parser_sees(parser, "]"))
        return constant(parser, value_of_kind(VALUE_NONE));
    return syntax_parse_expression(parser);
}

static struct syntax *parse_subscript(struct parser *parser, struct syntax *subject)
{
    struct syntax *node = parser_node(parser, SYNTAX_ITEM, subject);
    struct syntax *first =
        parser_sees(parser, ":") ? parse_bound(parser) : syntax_parse_tuple(parser, syntax_parse_expression);
    struct syntax **end = parser_link(&node->items, first);
    if (parser_accept(parser, ":")) {
        node->kind = SYNTAX_SLICE;
        end = parser_link(end, parse_bound(parser));
        parser_accept(parser, ":");
        parser_link(end, parse_bound(parser));
    }
    parser_expect(parser, "]");
    return node;
}

static struct syntax *parse_attribute(struct parser *parser, struct syntax *subject)
{
    const bool is_index = parser_peek(parser)->kind == LEXEME_NUMBER;
    struct syntax *node = parser_node(parser, is_index ? SYNTAX_ITEM : SYNTAX_ATTRIBUTE, subject);
    if (is_index)
        node->items = parse_primary(parser);
    else
        node->value = parser_expect_kind(parser, LEXEME_NAME, "the name of an attribute");
    return node;
}

static struct syntax *parse_postfixes(struct parser *parser, struct syntax *node)
{
    for (;;) {
        if (parser_accept(parser, "."))
            node = parse_attribute(parser, node);
        else if (parser_accept(parser, "["))
            node = parse_subscript(parser, node);
        else if (parser_accept(parser, "("))
            node = parse_arguments(parser, parser_node(parser, SYNTAX_CALL, node));
        else
            return node;
    }
}

struct syntax *syntax_parse_filter(struct parser *parser, struct syntax *subject)
{
    struct syntax *node = parser_node(parser, SYNTAX_FILTER, subject);
    node->value = parser_expect_kind(parser, LEXEME_NAME, "the name of a filter");
    node->builtin = builtin_find_filter(node->value);
    return parser_accept(parser, "(") ? parse_arguments(parser, node) : node;
}

/* As in `x is divisibleby 3`. */
static bool sees_bare_argument(const struct parser *parser)
{
    const enum lexeme_kind kind = parser_peek(parser)->kind;
    if (kind == LEXEME_NAME)
        return !parser_sees(parser, "else") && !parser_sees(parser, "or") && !parser_sees(parser, "and");
    return kind == LEXEME_STRING || kind == LEXEME_NUMBER || parser_sees(parser, "[") || parser_sees(parser, "{");
}

static struct syntax *parse_test(struct parser *parser, struct syntax *subject)
{
    const bool negated = parser_accept(parser, "not");
    struct syntax *node = parser_node(parser, SYNTAX_TEST, subject);
    node->value = parser_expect_kind(parser, LEXEME_NAME, "the name of a test");
    node->builtin = builtin_find(jinja_tests, node->value);
    if (parser_accept(parser, "("))
        parse_arguments(parser, node);
    else if (sees_bare_argument(parser))
        node->items = parse_postfixes(parser, parse_primary(parser));
    return negated ? parser_node(parser, SYNTAX_NOT, node) : node;
}

static struct syntax *parse_signed(struct parser *parser)
{
    const bool is_minus = parser_accept(parser, "-");
    if (!is_minus && !parser_accept(parser, "+"))
        return parse_postfixes(parser, parse_primary(parser));
    struct syntax *node = parser_node(parser, SYNTAX_SIGN, parser_descend(parser, parse_signed));
    node->operation = is_minus ? OPERATION_SUBTRACT : OPERATION_ADD;
    return node;
}

static struct syntax *parse_filtered(struct parser *parser)
{
    for (struct syntax *node = parse_signed(parser);;) {
        if (parser_accept(parser, "|"))
            node = syntax_parse_filter(parser, node);
        else if (parser_accept(parser, "is"))
            node = parse_test(parser, node);
        else if (parser_accept(parser, "("))
            node = parse_arguments(parser, parser_node(parser, SYNTAX_CALL, node));
        else
            return node;
    }
}

static bool accept_operation(struct parser *parser, enum operation first, enum operation last, enum operation *found)
{
    for (*found = first; *found <= last; ++*found) {
        if (*found == OPERATION_NOT_IN && parser_sees_pair(parser, "not", "in"))
            return parser_accept(parser, "not") && parser_accept(parser, "in");
        if (parser_accept(parser, operation_symbol(*found)))
            return true;
    }
    return false;
}

/* Operands joined by the operations from `first` to `last`. The chain is flat, so its length costs no stack. */
static struct syntax *parse_chain(struct parser *parser, enum operation first, enum operation last,
                                  struct syntax *(*parse_operand)(struct parser *))
{
    struct syntax *node = parse_operand(parser);
    struct syntax **end = NULL;
    for (enum operation operation; accept_operation(parser, first, last, &operation);) {
        if (!end) {
            node = parser_node(parser, first == OPERATION_EQUAL ? SYNTAX_COMPARISON : SYNTAX_CHAIN, node);
            end = &node->items;
        }
        struct syntax *operand = parser_node(parser, SYNTAX_OPERAND, NULL);
        operand->operation = operation;
        operand->subject = parse_operand(parser);
        end = parser_link(end, operand);
    }
    return node;
}

static struct syntax *parse_power(struct parser *parser)
{
    return parse_chain(parser, OPERATION_POWER, OPERATION_POWER, parse_filtered);
}

static struct syntax *parse_product(struct parser *parser)
{
    return parse_chain(parser, OPERATION_MULTIPLY, OPERATION_MODULO, parse_power);
}

static struct syntax *parse_concatenation(struct parser *parser)
{
    return parse_chain(parser, OPERATION_CONCATENATE, OPERATION_CONCATENATE, parse_product);
}

static struct syntax *parse_sum(struct parser *parser)
{
    return parse_chain(parser, OPERATION_ADD, OPERATION_SUBTRACT, parse_concatenation);
}

static struct syntax *parse_negation(struct parser *parser)
{
    if (parser_accept(parser, "not"))
        return parser_node(parser, SYNTAX_NOT, parser_descend(parser, parse_negation));
    return parse_chain(parser, OPERATION_EQUAL, OPERATION_NOT_IN, parse_sum);
}

static struct syntax *parse_conjunction(struct parser *parser)
{
    return parse_chain(parser, OPERATION_AND, OPERATION_AND, parse_negation);
}

struct syntax *syntax_parse_unconditional(struct parser *parser)
{
    return parse_chain(parser, OPERATION_OR, OPERATION_OR, parse_conjunction);
}

static struct syntax *parse_conditional(struct parser *parser)
{
    struct syntax *node = syntax_parse_unconditional(parser);
    while (parser_accept(parser, "if")) {
        node = parser_node(parser, SYNTAX_CONDITIONAL, node);
        node->condition = syntax_parse_unconditional(parser);
        if (parser_accept(parser, "else"))
            node->otherwise = syntax_parse_expression(parser);
    }
    return node;
}

struct syntax *syntax_parse_expression(struct parser *parser)
{
    return parser_descend(parser, parse_conditional);
}

static bool sees_end_of_tuple(const struct parser *parser)
{
    return parser_peek(parser)->kind == LEXEME_CLOSE || parser_sees(parser, ")") || parser_sees(parser, "in");
}

struct syntax *syntax_parse_tuple(struct parser *parser, struct syntax *(*parse_item)(struct parser *))
{
    struct syntax *first = parse_item(parser);
    if (!parser_sees(parser, ","))
        return first;
    struct syntax *tuple = parser_node(parser, SYNTAX_TUPLE, NULL);
    struct syntax **end = parser_link(&tuple->items, first);
    while (parser_accept(parser, ",") && !sees_end_of_tuple(parser))
        end = parser_link(end, parse_item(parser));
    return tuple;
}
