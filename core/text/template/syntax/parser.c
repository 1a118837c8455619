#include "text/template/syntax/parser.h"

#include <stdio.h>

#include "text/template/values/strings.h"

const struct lexeme *parser_peek(const struct parser *parser)
{
    return render_ok(parser->render) ? parser->next : parser->end;
}

const struct lexeme *parser_take(struct parser *parser)
{
    const struct lexeme *taken = parser_peek(parser);
    if (taken != parser->end)
        parser->next++;
    parser->render->line = taken->line;
    return taken;
}

bool parser_lexeme_is(const struct lexeme *lexeme, const char *text)
{
    return (lexeme->kind == LEXEME_NAME || lexeme->kind == LEXEME_SYMBOL) && string_is(lexeme->value, text);
}

bool parser_sees(const struct parser *parser, const char *text)
{
    return parser_lexeme_is(parser_peek(parser), text);
}

bool parser_sees_pair(const struct parser *parser, const char *first, const char *second)
{
    return parser_sees(parser, first) && parser_lexeme_is(parser_peek(parser) + 1, second);
}

bool parser_accept(struct parser *parser, const char *text)
{
    const bool seen = parser_sees(parser, text);
    if (seen)
        parser_take(parser);
    return seen;
}

void parser_refuse(struct parser *parser, const char *wanted)
{
    const struct lexeme *found = parser_take(parser);
    if (found->kind == LEXEME_END || found->kind == LEXEME_NUMBER)
        render_fail(parser->render, TENON_ERR_DAMAGED, "expected %s, found %s", wanted,
                    found->kind == LEXEME_END ? "the end of the template" : "a number");
    else
        render_fail(parser->render, TENON_ERR_DAMAGED, "expected %s, found '%.*s'", wanted, QUOTED(found->value));
}

void parser_expect(struct parser *parser, const char *text)
{
    if (!parser_accept(parser, text)) {
        char wanted[32];
        snprintf(wanted, sizeof wanted, "'%s'", text);
        parser_refuse(parser, wanted);
    }
}

struct value parser_expect_kind(struct parser *parser, enum lexeme_kind kind, const char *wanted)
{
    if (parser_peek(parser)->kind != kind)
        parser_refuse(parser, wanted);
    return parser_take(parser)->value;
}

bool parser_more_items(struct parser *parser, bool is_first, const char *closer)
{
    if (is_first || parser_accept(parser, ","))
        return render_ok(parser->render) && !parser_accept(parser, closer);
    parser_expect(parser, closer);
    return false;
}

struct syntax *parser_node(struct parser *parser, enum syntax_kind kind, struct syntax *subject)
{
    struct syntax *node = tenon_arena_allocate(parser->arena, 1, sizeof *node);
    if (!node) {
        render_fail_memory(parser->render);
        node = &parser->spare;
    }
    *node = (struct syntax){.kind = kind, .line = parser->render->line, .subject = subject};
    return node;
}

struct syntax **parser_link(struct syntax **end, struct syntax *node)
{
    *end = node;
    return &node->next;
}

struct syntax *parser_descend(struct parser *parser, struct syntax *(*parse)(struct parser *))
{
    if (parser->depth >= TEMPLATE_MAX_SYNTAX_DEPTH) {
        render_fail(parser->render, TENON_ERR_LIMIT, "tags or expressions nest more than %d deep",
                    TEMPLATE_MAX_SYNTAX_DEPTH);
        return &parser->spare;
    }
    parser->depth++;
    struct syntax *node = parse(parser);
    parser->depth--;
    return node;
}
