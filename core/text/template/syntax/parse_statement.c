/* Tags. Several are spelled with others: a macro is set to its name, and a filter block prints a filtered capture. */
#include "text/template/builtins/builtin.h"
#include "text/template/syntax/parser.h"
#include "text/template/values/strings.h"

static struct syntax *parse_statements(struct parser *parser);

static void expect_close(struct parser *parser)
{
    parser_expect_kind(parser, LEXEME_CLOSE, "the end of the tag");
}

/* From the end of the opening tag to just before the name of the tag that ends the body. */
static struct syntax *parse_body(struct parser *parser)
{
    parser_accept(parser, ":");
    expect_close(parser);
    return parser_descend(parser, parse_statements);
}

static struct syntax *parse_body_until(struct parser *parser, const char *end_tag, bool in_loop)
{
    const bool was_in_loop = parser->in_loop;
    parser->in_loop = in_loop;
    struct syntax *body = parse_body(parser);
    parser->in_loop = was_in_loop;
    if (end_tag)
        parser_expect(parser, end_tag);
    return body;
}

static struct syntax *parse_name(struct parser *parser, enum syntax_kind kind, struct syntax *subject)
{
    struct syntax *node = parser_node(parser, kind, subject);
    node->value = parser_expect_kind(parser, LEXEME_NAME, "a name");
    return node;
}

static struct syntax *parse_targets(struct parser *parser);

static struct syntax *parse_target(struct parser *parser)
{
    if (parser_accept(parser, "(")) {
        struct syntax *nested = parser_descend(parser, parse_targets);
        parser_expect(parser, ")");
        return nested;
    }
    struct syntax *name = parse_name(parser, SYNTAX_NAME, NULL);
    return parser_accept(parser, ".") ? parse_name(parser, SYNTAX_ATTRIBUTE, name) : name;
}

static struct syntax *parse_targets(struct parser *parser)
{
    return syntax_parse_tuple(parser, parse_target);
}

static struct syntax *parse_if(struct parser *parser)
{
    struct syntax *node = parser_node(parser, SYNTAX_IF, NULL);
    struct syntax **end = &node->items;
    do {
        struct syntax *branch = parser_node(parser, SYNTAX_BRANCH, NULL);
        branch->condition = syntax_parse_tuple(parser, syntax_parse_expression);
        branch->body = parse_body(parser);
        end = parser_link(end, branch);
    } while (parser_accept(parser, "elif"));
    if (parser_accept(parser, "else")) {
        struct syntax *branch = parser_node(parser, SYNTAX_BRANCH, NULL);
        branch->body = parse_body(parser);
        parser_link(end, branch);
    }
    parser_expect(parser, "endif");
    return node;
}

static struct syntax *parse_for(struct parser *parser)
{
    struct syntax *node = parser_node(parser, SYNTAX_FOR, NULL);
    node->target = parse_targets(parser);
    parser_expect(parser, "in");
    node->subject = syntax_parse_tuple(parser, syntax_parse_unconditional);
    if (parser_accept(parser, "if"))
        node->condition = syntax_parse_expression(parser);
    node->recursive = parser_accept(parser, "recursive");
    node->body = parse_body_until(parser, NULL, true);
    if (parser_accept(parser, "else"))
        node->otherwise = parse_body_until(parser, NULL, parser->in_loop && !node->recursive);
    parser_expect(parser, "endfor");
    return node;
}

/* Filters, and then the body that they apply to. */
static struct syntax *parse_capture(struct parser *parser, bool starts_with_filter, const char *end_tag)
{
    struct syntax *capture = parser_node(parser, SYNTAX_CAPTURE, NULL);
    struct syntax *node = starts_with_filter ? syntax_parse_filter(parser, capture) : capture;
    while (parser_accept(parser, "|"))
        node = syntax_parse_filter(parser, node);
    capture->body = parse_body_until(parser, end_tag, parser->in_loop);
    return node;
}

static struct syntax *parse_set(struct parser *parser)
{
    struct syntax *node = parser_node(parser, SYNTAX_SET, NULL);
    node->target = parse_targets(parser);
    node->subject = parser_accept(parser, "=") ? syntax_parse_tuple(parser, syntax_parse_expression)
                                               : parse_capture(parser, false, "endset");
    return node;
}

static struct syntax *parse_filter_block(struct parser *parser)
{
    return parser_node(parser, SYNTAX_OUTPUT, parse_capture(parser, true, "endfilter"));
}

static struct syntax *parse_generation(struct parser *parser)
{
    struct syntax *node = parser_node(parser, SYNTAX_WITH, NULL);
    node->body = parse_body_until(parser, "endgeneration", false);
    return node;
}

static struct syntax *parse_with(struct parser *parser)
{
    struct syntax *node = parser_node(parser, SYNTAX_WITH, NULL);
    struct syntax **end = &node->items;
    for (bool more = parser_peek(parser)->kind != LEXEME_CLOSE; more; more = parser_accept(parser, ",")) {
        struct syntax *set = parser_node(parser, SYNTAX_SET, NULL);
        set->target = parse_targets(parser);
        parser_expect(parser, "=");
        set->subject = syntax_parse_expression(parser);
        end = parser_link(end, set);
    }
    node->body = parse_body_until(parser, "endwith", parser->in_loop);
    return node;
}

/* From just after the opening bracket. */
static void parse_parameters(struct parser *parser, struct syntax *macro)
{
    for (struct syntax **end = &macro->items; parser_more_items(parser, !macro->items, ")");) {
        struct syntax *parameter = parse_name(parser, SYNTAX_KEYWORD, NULL);
        if (parser_accept(parser, "="))
            parameter->subject = syntax_parse_expression(parser);
        end = parser_link(end, parameter);
    }
}

static void parse_macro_body(struct parser *parser, struct syntax *macro, const char *end_tag)
{
    const uint8_t outer_names = parser->special_names;
    parser->special_names = 0;
    macro->body = parse_body_until(parser, end_tag, false);
    macro->special_names = parser->special_names;
    parser->special_names |= outer_names;
}

static struct syntax *parse_macro(struct parser *parser)
{
    struct syntax *macro = parser_node(parser, SYNTAX_MACRO, NULL);
    struct syntax *set = parser_node(parser, SYNTAX_SET, macro);
    set->target = parse_name(parser, SYNTAX_NAME, NULL);
    macro->value = set->target->value;
    parser_expect(parser, "(");
    parse_parameters(parser, macro);
    parse_macro_body(parser, macro, "endmacro");
    return set;
}

static struct syntax *parse_call_block(struct parser *parser)
{
    struct syntax *macro = parser_node(parser, SYNTAX_MACRO, NULL);
    struct syntax *caller = parser_node(parser, SYNTAX_KEYWORD, macro);
    macro->value = value_string("caller");
    caller->value = macro->value;
    if (parser_accept(parser, "("))
        parse_parameters(parser, macro);
    struct syntax *call = syntax_parse_expression(parser);
    if (call->kind != SYNTAX_CALL)
        render_fail(parser->render, TENON_ERR_DAMAGED, "'call' must be followed by a call");
    caller->next = call->items;
    call->items = caller;
    parse_macro_body(parser, macro, "endcall");
    return parser_node(parser, SYNTAX_OUTPUT, call);
}

static struct syntax *parse_output(struct parser *parser)
{
    return parser_node(parser, SYNTAX_OUTPUT, syntax_parse_tuple(parser, syntax_parse_expression));
}

static struct syntax *parse_tag(struct parser *parser)
{
    static const struct {
        const char *name;
        struct syntax *(*parse)(struct parser *);
    } tags[] = {
        {"if", parse_if},       {"for", parse_for},         {"set", parse_set},
        {"macro", parse_macro}, {"call", parse_call_block}, {"filter", parse_filter_block},
        {"with", parse_with},   {"print", parse_output},    {"generation", parse_generation},
    };
    const struct value name = parser_expect_kind(parser, LEXEME_NAME, "the name of a tag");
    for (size_t i = 0; i < TENON_COUNT(tags); i++) {
        if (string_is(name, tags[i].name))
            return tags[i].parse(parser);
    }
    if (!string_is(name, "break") && !string_is(name, "continue"))
        builtin_refuse(parser->render, "tag", name);
    else if (!parser->in_loop)
        render_fail(parser->render, TENON_ERR_DAMAGED, "'%.*s' is outside a loop", QUOTED(name));
    return parser_node(parser, string_is(name, "break") ? SYNTAX_BREAK : SYNTAX_CONTINUE, NULL);
}

static bool sees_end_of_body(const struct parser *parser)
{
    const struct lexeme *name = parser_peek(parser);
    return parser_sees(parser, "else") || parser_sees(parser, "elif") ||
           (name->kind == LEXEME_NAME && string_has_at(name->value, 0, value_string("end")));
}

static struct syntax *parse_statements(struct parser *parser)
{
    struct syntax *first = NULL;
    for (struct syntax **end = &first;;) {
        const struct lexeme *lexeme = parser_take(parser);
        if (lexeme->kind == LEXEME_END || (lexeme->kind == LEXEME_OPEN_TAG && sees_end_of_body(parser)))
            return first;
        if (lexeme->kind == LEXEME_TEXT) {
            struct syntax *text = parser_node(parser, SYNTAX_CONSTANT, NULL);
            text->value = lexeme->value;
            end = parser_link(end, parser_node(parser, SYNTAX_OUTPUT, text));
        } else {
            end = parser_link(end, lexeme->kind == LEXEME_OPEN_TAG ? parse_tag(parser) : parse_output(parser));
            expect_close(parser);
        }
    }
}

const struct syntax *syntax_parse(struct render *render, tenon_arena *arena, const char *source, size_t length)
{
    tenon_bytes lexemes = {0};
    const struct syntax *statements = NULL;
    lex_template(render, source, length, &lexemes);
    if (render_ok(render)) {
        struct parser parser = {.render = render, .arena = arena, .next = (const struct lexeme *)lexemes.data};
        parser.end = parser.next + lexemes.length / sizeof(struct lexeme) - 1;
        statements = parse_statements(&parser);
        if (parser_peek(&parser) != parser.end)
            parser_refuse(&parser, "a tag that does not close a block");
    }
    tenon_bytes_free(&lexemes);
    return render_ok(render) ? statements : NULL;
}
