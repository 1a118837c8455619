#include "text/grammar/gbnf/scanner.h"

#include <string.h>

#include "sdk/utf8.h"
#include "text/grammar/tokens/index_parts.h"

term_id scanner_fail(struct scanner *scanner, size_t at, tenon_status code, const char *format, ...)
{
    struct terms *terms = scanner->terms;
    if (terms->status != TENON_OK)
        return NOTHING;
    const tenon_text_place place = tenon_utf8_locate(scanner->text, at);
    va_list arguments;
    va_start(arguments, format);
    tenon_fault_set_list(terms->fault, code, "correct the grammar; docs/grammars.md gives the syntax", format,
                         arguments);
    va_end(arguments);
    tenon_fault_locate(terms->fault, "line %zu, column %zu", place.line, place.column);
    terms->status = code;
    return NOTHING;
}

char scanner_peek(const struct scanner *scanner)
{
    if (scanner->at == scanner->length || scanner->terms->status != TENON_OK)
        return '\0';
    return scanner->text[scanner->at];
}

bool scanner_take(struct scanner *scanner, const char *word)
{
    const size_t length = strlen(word);
    if (scanner_peek(scanner) != word[0] || length > scanner->length - scanner->at ||
        memcmp(scanner->text + scanner->at, word, length) != 0)
        return false;
    scanner->at += length;
    return true;
}

void scanner_skip(struct scanner *scanner)
{
    for (bool in_comment = false; scanner->at < scanner->length; scanner->at++) {
        const char next = scanner->text[scanner->at];
        if (next == '#' || next == '\n' || next == '\r')
            in_comment = next == '#';
        else if (!in_comment && next != ' ' && next != '\t')
            return;
    }
}

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

size_t scan_name(struct scanner *scanner)
{
    for (const size_t start = scanner->at;; scanner->at++) {
        const char next = scanner_peek(scanner);
        const bool is_letter = (next >= 'a' && next <= 'z') || (next >= 'A' && next <= 'Z');
        if (!is_letter && !is_digit(next) && next != '-' && next != '_')
            return scanner->at - start;
    }
}

bool scan_number(struct scanner *scanner, uint32_t *number)
{
    const size_t start = scanner->at;
    for (uint64_t value = 0; is_digit(scanner_peek(scanner)); scanner->at++) {
        value = value * 10 + (uint64_t)(scanner_peek(scanner) - '0');
        if (value > MOST_REPEATS)
            scanner_fail(scanner, start, TENON_ERR_LIMIT, "the number is above %d", MOST_REPEATS);
        *number = (uint32_t)value;
    }
    return scanner->at > start;
}

static uint32_t scan_escape(struct scanner *scanner)
{
    static const char letters[] = "nrt\\\"'[]-^/";
    static const char meanings[] = "\n\r\t\\\"'[]-^/";
    const size_t start = scanner->at - 1;
    const char letter = scanner_peek(scanner);
    scanner->at += letter != '\0';
    const char *simple = memchr(letters, letter, sizeof letters - 1);
    if (simple)
        return (uint32_t)meanings[simple - letters];
    if (letter != 'x' && letter != 'u' && letter != 'U')
        return scanner_fail(scanner, start, TENON_ERR_INVALID, "unknown escape");

    const size_t digits = letter == 'x' ? 2 : letter == 'u' ? 4 : 8;
    uint32_t code = 0;
    if (!character_read_hex(scanner->text, scanner->length, &scanner->at, digits, &code))
        return scanner_fail(scanner, start, TENON_ERR_INVALID, "\\%c needs %zu hexadecimal digits", letter, digits);
    if (code > LAST_CHARACTER)
        return scanner_fail(scanner, start, TENON_ERR_INVALID, "there is no character beyond U+10FFFF");
    return code;
}

static uint32_t scan_character(struct scanner *scanner, size_t opening)
{
    const size_t start = scanner->at;
    if (start == scanner->length)
        return scanner_fail(scanner, opening, TENON_ERR_INVALID, "this %c is not closed", scanner->text[opening]);
    if (scanner_take(scanner, "\\"))
        return scan_escape(scanner);
    struct character character = {0};
    if (!character_read(scanner->text, scanner->length, &scanner->at, &character) || character.missing > 0)
        return scanner_fail(scanner, start, TENON_ERR_INVALID, "invalid UTF-8");
    return character.code;
}

term_id scan_literal(struct scanner *scanner)
{
    struct terms *terms = scanner->terms;
    const size_t opening = scanner->at++;
    const size_t mark = terms_mark(terms);
    while (terms->status == TENON_OK && !scanner_take(scanner, "\"")) {
        const size_t start = scanner->at;
        const uint32_t code = scan_character(scanner, opening);
        if (is_surrogate(code))
            scanner_fail(scanner, start, TENON_ERR_INVALID, "a surrogate is no character: write \\U and 8 digits");
        terms_push(terms, term_symbol(terms, code));
    }
    return terms_pop_sequence(terms, mark);
}

term_id scan_class(struct scanner *scanner)
{
    struct terms *terms = scanner->terms;
    const size_t opening = scanner->at++;
    const bool is_negated = scanner_take(scanner, "^");
    const size_t mark = terms_mark(terms);
    while (terms->status == TENON_OK && !scanner_take(scanner, "]")) {
        const size_t start = scanner->at;
        const uint32_t low = scan_character(scanner, opening);
        const bool is_last = scanner->at + 1 < scanner->length && scanner->text[scanner->at + 1] == ']';
        const uint32_t high = !is_last && scanner_take(scanner, "-") ? scan_character(scanner, opening) : low;
        if (high < low)
            scanner_fail(scanner, start, TENON_ERR_INVALID, "the range runs backwards");
        terms_push(terms, term_range(terms, low, high));
    }
    const term_id set = terms_pop_choice(terms, mark);
    return is_negated ? set_complement(terms, set) : set;
}

static int32_t scan_token_id(struct scanner *scanner)
{
    const size_t start = scanner->at;
    int32_t id = NO_TOKEN;
    if (scanner_take(scanner, "<[")) {
        uint32_t number = 0;
        if (!scan_number(scanner, &number) || !scanner_take(scanner, "]>"))
            scanner_fail(scanner, start, TENON_ERR_INVALID, "expected a token's number, as in <[12]>");
        if (scanner->index && number < scanner->index->size)
            id = (int32_t)number;
    } else {
        const char *end = memchr(scanner->text + start, '>', scanner->length - start);
        if (scanner_peek(scanner) != '<' || !end)
            scanner_fail(scanner, start, TENON_ERR_INVALID, "expected a token, as in <think> or <[12]>");
        else
            scanner->at = (size_t)(end - scanner->text) + 1;
        if (scanner->index)
            id = token_index_find(scanner->index, scanner->text + start, scanner->at - start);
    }
    if (id == NO_TOKEN)
        scanner_fail(scanner, start, TENON_ERR_INVALID, "the vocabulary has no token %.*s", (int)(scanner->at - start),
                     scanner->text + start);
    return id;
}

term_id scan_token(struct scanner *scanner)
{
    struct terms *terms = scanner->terms;
    const bool is_negated = scanner_take(scanner, "!");
    const int32_t id = scan_token_id(scanner);
    if (terms->status != TENON_OK)
        return NOTHING;

    /* This term is made even for a negation: it is how a grammar knows the tokens that it names. */
    const term_id token = term_symbol(terms, named_token_symbol(scanner->index, id));
    if (!is_negated)
        return token;
    const uint32_t symbol = TEXT_TOKEN_SYMBOLS + (uint32_t)id;
    const term_id below = term_range(terms, TEXT_TOKEN_SYMBOLS, symbol - 1);
    return term_either(terms, below, term_range(terms, symbol + 1, SPECIAL_TOKEN_SYMBOLS - 1));
}
