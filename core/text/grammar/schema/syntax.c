#include "text/grammar/schema/syntax.h"

#include <string.h>

#include "text/grammar/terms/automaton.h"
#include "text/grammar/tokens/index_parts.h"

#define MOST_INDENT 64
#define WHITESPACE " \t\r\n"

static term_id markup(struct converter *converter, const char *text)
{
    struct terms *terms = &converter->terms;
    const struct token_index *index = converter->syntax.index;
    const size_t length = text ? strlen(text) : 0;
    const size_t mark = terms_mark(terms);
    for (size_t at = 0; at < length;) {
        const struct markup_piece piece = token_index_read_markup(index, text + at, length - at);
        terms_push(terms, term_text(terms, text + at, piece.text_length));
        if (piece.token != NO_TOKEN)
            terms_push(terms, term_symbol(terms, named_token_symbol(index, piece.token)));
        at += piece.length;
    }
    return terms_pop_sequence(terms, mark);
}

/* One space, or one line break and an indent: so a model cannot go on with whitespace. */
static term_id whitespace(struct converter *converter)
{
    struct terms *terms = &converter->terms;
    if (converter->syntax.compact)
        return EMPTY;
    const term_id space = term_symbol(terms, ' ');
    const term_id indent = term_repeat(terms, term_either(terms, space, term_symbol(terms, '\t')), 0, MOST_INDENT);
    return term_optional(terms, term_either(terms, space, term_pair(terms, term_symbol(terms, '\n'), indent)));
}

static term_id trimmed(struct terms *terms, const char *text)
{
    const char *start = text ? text + strspn(text, WHITESPACE) : "";
    size_t length = strlen(start);
    while (length > 0 && strchr(WHITESPACE, start[length - 1]))
        length--;
    return length > 0 ? term_text(terms, start, length) : term_string(terms, text ? text : "");
}

static term_id write_unescaped(struct terms *terms, term_id language, struct range lengths, term_id stop)
{
    const term_id without = language_without(terms, stop);
    if (language != ANYTHING)
        return language_write(terms, term_both(terms, language, without), lengths, NULL);

    /* Any text without the stop can go on without it, so this leads to no dead end, and a long bound costs nothing. */
    const term_id text = language_write(terms, without, ANY_LENGTH, NULL);
    if (lengths.low == 0 && lengths.high == UNBOUNDED)
        return text;
    return term_both(terms, language_write(terms, ANYTHING, lengths, NULL), text);
}

term_id syntax_string(struct converter *converter, term_id language, struct range lengths, enum setting setting)
{
    struct terms *terms = &converter->terms;
    const char *quote = converter->syntax.string_quote;
    if (setting == AS_MEMBER)
        return write_unescaped(terms, language, lengths, trimmed(terms, converter->syntax.member_close));
    const term_id mark = markup(converter, quote ? quote : "\"");
    const term_id content = quote ? write_unescaped(terms, language, lengths, term_string(terms, quote))
                                  : language_write(terms, language, lengths, spell_in_json);
    return term_triple(terms, mark, content, mark);
}

static bool has_bare_keys(const struct converter *converter, enum setting setting)
{
    return setting == AS_MEMBERS || converter->syntax.bare_keys;
}

term_id syntax_key(struct converter *converter, struct key key, enum setting setting)
{
    const term_id text = term_text(&converter->terms, key.text, key.length);
    return has_bare_keys(converter, setting) ? text : syntax_string(converter, text, ANY_LENGTH, AS_VALUE);
}

term_id syntax_any_key(struct converter *converter, term_id language, enum setting setting)
{
    struct terms *terms = &converter->terms;
    if (!has_bare_keys(converter, setting))
        return syntax_string(converter, language, ANY_LENGTH, AS_VALUE);
    const size_t mark = terms_mark(terms);
    terms_push(terms, term_range(terms, 0, ' '));
    for (const char *sign = "\"',:<>[]{}"; *sign; sign++)
        terms_push(terms, term_symbol(terms, (uint32_t)*sign));
    const term_id word = term_repeat(terms, set_complement(terms, terms_pop_choice(terms, mark)), 1, UNBOUNDED);
    return language_write(terms, term_both(terms, language, word), ANY_LENGTH, NULL);
}

term_id syntax_member(struct converter *converter, term_id key, term_id value, enum setting setting)
{
    struct terms *terms = &converter->terms;
    const struct value_syntax *syntax = &converter->syntax;
    if (setting == AS_MEMBERS) {
        const term_id end = term_triple(terms, markup(converter, syntax->member_middle), value,
                                        markup(converter, syntax->member_close));
        return term_triple(terms, markup(converter, syntax->member_open), key, end);
    }
    const term_id space = syntax->compact ? EMPTY : term_optional(terms, term_symbol(terms, ' '));
    return term_triple(terms, key, term_symbol(terms, ':'), term_pair(terms, space, value));
}

term_id syntax_separator(struct converter *converter, enum setting setting)
{
    struct terms *terms = &converter->terms;
    return setting == AS_MEMBERS ? EMPTY : term_pair(terms, term_symbol(terms, ','), whitespace(converter));
}

term_id syntax_enclose(struct converter *converter, const char *brackets, term_id content, bool may_be_empty,
                       enum setting setting)
{
    struct terms *terms = &converter->terms;
    if (setting == AS_MEMBERS)
        return may_be_empty ? term_optional(terms, content) : content;
    const term_id space = whitespace(converter);
    const term_id inside = term_repeat(terms, term_pair(terms, content, space), !may_be_empty, 1);
    return term_triple(terms, term_text(terms, brackets, 1), space,
                       term_pair(terms, inside, term_text(terms, brackets + 1, 1)));
}

static int fold_case(char character)
{
    return character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : (unsigned char)character;
}

int syntax_compare_keys(const void *first, const void *second)
{
    const struct key *a = first;
    const struct key *b = second;
    for (size_t i = 0; i < a->length && i < b->length; i++)
        if (fold_case(a->text[i]) != fold_case(b->text[i]))
            return fold_case(a->text[i]) - fold_case(b->text[i]);
    if (a->length != b->length)
        return a->length < b->length ? -1 : 1;
    return memcmp(a->text, b->text, a->length);
}
