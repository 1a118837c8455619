/* What the parsers of statements and of expressions share. After a failure the input seems to be at its end. */
#ifndef TENON_CORE_TEXT_TEMPLATE_SYNTAX_PARSER_H
#define TENON_CORE_TEXT_TEMPLATE_SYNTAX_PARSER_H

#include "text/template/syntax/lexer.h"
#include "text/template/syntax/tree.h"

struct parser {
    struct render *render;
    tenon_arena *arena;
    const struct lexeme *next;
    const struct lexeme *end;
    uint32_t depth;
    bool in_loop;
    uint8_t special_names; /* met since the innermost macro began */
    struct syntax spare;   /* stands in for nodes that could not be allocated */
};

const struct lexeme *parser_peek(const struct parser *parser);
const struct lexeme *parser_take(struct parser *parser);

/* `text` is a symbol or a word. */
bool parser_lexeme_is(const struct lexeme *lexeme, const char *text);
bool parser_sees(const struct parser *parser, const char *text);
bool parser_sees_pair(const struct parser *parser, const char *first, const char *second);
bool parser_accept(struct parser *parser, const char *text);
void parser_expect(struct parser *parser, const char *text);
struct value parser_expect_kind(struct parser *parser, enum lexeme_kind kind, const char *wanted);

/* For lists in brackets: takes the comma before any item but the first, or else `closer`. */
bool parser_more_items(struct parser *parser, bool is_first, const char *closer);

void parser_refuse(struct parser *parser, const char *wanted);

/* Never NULL. */
struct syntax *parser_node(struct parser *parser, enum syntax_kind kind, struct syntax *subject);

/* Puts `node` at the end of a sequence, and gives the new end. */
struct syntax **parser_link(struct syntax **end, struct syntax *node);

/* Calls `parse` one level deeper, within the limit. */
struct syntax *parser_descend(struct parser *parser, struct syntax *(*parse)(struct parser *));

struct syntax *syntax_parse_expression(struct parser *parser);
struct syntax *syntax_parse_unconditional(struct parser *parser);                  /* stops before an `if` */
struct syntax *syntax_parse_filter(struct parser *parser, struct syntax *subject); /* from the filter's name */

/* One item, or a tuple if there are commas. */
struct syntax *syntax_parse_tuple(struct parser *parser, struct syntax *(*parse_item)(struct parser *));

#endif
