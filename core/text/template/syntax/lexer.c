#include "text/template/syntax/lexer.h"

#include <inttypes.h>

#include "sdk/utf8.h"
#include "text/template/values/letters.h"
#include "text/template/values/number.h"
#include "text/template/values/strings.h"

struct lexer {
    struct render *render;
    tenon_bytes *lexemes;
    struct value source;
    uint32_t at;
    uint32_t lines_counted_to;
};

static char byte_at(const struct lexer *lexer, uint32_t offset)
{
    if (offset >= lexer->source.length)
        return '\0';
    return lexer->source.bytes[offset];
}

static bool take(const struct lexer *lexer, uint32_t *offset, const char *text)
{
    const struct value wanted = value_string(text);
    if (!string_has_at(lexer->source, *offset, wanted))
        return false;
    *offset += wanted.length;
    return true;
}

static uint32_t skip_while(const struct lexer *lexer, uint32_t offset, bool (*belongs)(int32_t))
{
    for (uint32_t next = offset; next < lexer->source.length && belongs(string_next(lexer->source, &next));)
        offset = next;
    return offset;
}

static void count_lines(struct lexer *lexer)
{
    for (; lexer->lines_counted_to < lexer->at; lexer->lines_counted_to++)
        lexer->render->line += byte_at(lexer, lexer->lines_counted_to) == '\n';
}

/* Adds the lexeme that starts at the current place, and moves on to `end`. */
static void emit(struct lexer *lexer, enum lexeme_kind kind, struct value value, uint32_t end)
{
    const struct lexeme lexeme = {kind, lexer->render->line, value};
    if (!tenon_bytes_append(lexer->lexemes, &lexeme, sizeof lexeme))
        render_fail_memory(lexer->render);
    lexer->at = end;
    count_lines(lexer);
}

static void emit_source(struct lexer *lexer, enum lexeme_kind kind, uint32_t end)
{
    emit(lexer, kind, string_part(lexer->source, lexer->at, end), end);
}

/* Takes `closer` with its sign, and the white space that goes with it. */
static bool take_closer(const struct lexer *lexer, uint32_t *offset, const char *closer)
{
    const bool is_output = closer[0] == '}';
    uint32_t end = *offset;
    const bool strips = take(lexer, &end, "-");
    const bool keeps = !strips && !is_output && take(lexer, &end, "+");
    if (!take(lexer, &end, closer))
        return false;
    if (strips)
        end = skip_while(lexer, end, letter_is_space);
    else if (!keeps && !is_output)
        take(lexer, &end, "\n");
    *offset = end;
    return true;
}

static uint32_t after_opener(const struct lexer *lexer, uint32_t opener)
{
    const char sign = byte_at(lexer, opener + 2);
    return opener + 2 + (sign == '-' || sign == '+');
}

/* Emits the text before `opener`, less the white space that the tag there removes. */
static void emit_text(struct lexer *lexer, uint32_t opener)
{
    struct value text = string_part(lexer->source, lexer->at, opener);
    const char sign = byte_at(lexer, opener + 2);
    if (sign == '-') {
        text = string_strip(lexer->render, text, value_of_kind(VALUE_NONE), SIDE_RIGHT);
    } else if (sign != '+' && opener < lexer->source.length && byte_at(lexer, opener + 1) != '{') {
        uint32_t line_start = opener;
        while (line_start > lexer->at && byte_at(lexer, line_start - 1) != '\n')
            line_start--;
        const bool starts_line = line_start == 0 || byte_at(lexer, line_start - 1) == '\n';
        if (starts_line && skip_while(lexer, line_start, letter_is_space) == opener)
            text = string_part(lexer->source, lexer->at, line_start);
    }
    if (text.length > 0)
        emit(lexer, LEXEME_TEXT, text, opener);
    lexer->at = opener;
    count_lines(lexer);
}

/* Reads the digits of a numeric escape: `most` of them, or in octal up to `most`. */
static int32_t read_code(struct lexer *lexer, uint32_t *offset, int base, int most)
{
    int64_t code = 0;
    int count = 0;
    for (; count < most && number_digit(byte_at(lexer, *offset)) < base; count++)
        code = code * base + number_digit(byte_at(lexer, (*offset)++));
    if ((base == 16 && count < most) || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) {
        render_fail(lexer->render, TENON_ERR_DAMAGED, "an escape in a string is cut short or is no character");
        return 0;
    }
    return (int32_t)code;
}

/* `*offset` is just past the backslash. */
static void read_escape(struct lexer *lexer, uint32_t *offset, struct value *string)
{
    static const char named[] = "\\'\"abfnrtv";
    const char letter = byte_at(lexer, *offset);
    const char *found = letter ? strchr(named, letter) : NULL;
    int32_t character = '\\';
    if (take(lexer, offset, "\n"))
        return;
    if (found) {
        character = (unsigned char)"\\'\"\a\b\f\n\r\t\v"[found - named];
        (*offset)++;
    } else if (letter == 'x' || letter == 'u' || letter == 'U') {
        (*offset)++;
        character = read_code(lexer, offset, 16, letter == 'x' ? 2 : letter == 'u' ? 4 : 8);
    } else if (number_digit(letter) < 8) {
        character = read_code(lexer, offset, 8, 3);
    } else if (letter == 'N') {
        render_fail(lexer->render, TENON_ERR_UNSUPPORTED, "the escape '\\N' is not supported");
    }
    string_append_character(lexer->render, string, character, false);
}

static void lex_string(struct lexer *lexer)
{
    const char quote = byte_at(lexer, lexer->at);
    struct value string = value_string("");
    uint32_t copied = lexer->at + 1;
    for (uint32_t offset = copied; offset < lexer->source.length;) {
        const char byte = byte_at(lexer, offset++);
        if (byte != quote && byte != '\\')
            continue;
        string_append(lexer->render, &string, string_part(lexer->source, copied, offset - 1));
        if (byte == quote) {
            emit(lexer, LEXEME_STRING, string, offset);
            return;
        }
        read_escape(lexer, &offset, &string);
        copied = offset;
    }
    render_fail(lexer->render, TENON_ERR_DAMAGED, "a string is not closed");
}

static uint32_t skip_digits(const struct lexer *lexer, uint32_t offset, int base)
{
    while (number_digit(byte_at(lexer, offset + (byte_at(lexer, offset) == '_'))) < base)
        offset++;
    return offset;
}

static uint32_t skip_fraction_and_exponent(const struct lexer *lexer, uint32_t end)
{
    if (byte_at(lexer, end) == '.' && letter_is_ascii_digit(byte_at(lexer, end + 1)))
        end = skip_digits(lexer, end + 1, 10);
    const uint32_t exponent = end + 1 + (byte_at(lexer, end + 1) == '+' || byte_at(lexer, end + 1) == '-');
    if ((byte_at(lexer, end) | 0x20) == 'e' && letter_is_ascii_digit(byte_at(lexer, exponent)))
        end = skip_digits(lexer, exponent, 10);
    return end;
}

static void lex_number(struct lexer *lexer)
{
    const uint32_t start = lexer->at;
    const bool has_prefix = byte_at(lexer, start) == '0' && strchr("box", byte_at(lexer, start + 1) | 0x20);
    const uint32_t whole_end = has_prefix ? skip_digits(lexer, start + 2, 16) : skip_digits(lexer, start, 10);

    /* In `rows.0.1` the numbers are two indices. */
    const bool is_index = byte_at(lexer, start - 1) == '.';
    const uint32_t end = has_prefix || is_index ? whole_end : skip_fraction_and_exponent(lexer, whole_end);
    const struct value text = string_part(lexer->source, start, end);
    const struct value number =
        end > whole_end ? number_parse_float(lexer->render, text) : number_parse_integer(lexer->render, text, 0);
    if (number.kind == VALUE_ABSENT)
        render_fail(lexer->render, TENON_ERR_DAMAGED, "'%.*s' is not a number", QUOTED(text));
    emit(lexer, LEXEME_NUMBER, number, end);
}

static void lex_symbol(struct lexer *lexer, uint32_t *open_brackets)
{
    static const char *const pairs[] = {"//", "**", "==", "!=", "<=", ">="};
    const char first = byte_at(lexer, lexer->at);
    uint32_t end = lexer->at;
    for (size_t i = 0; i < TENON_COUNT(pairs) && end == lexer->at; i++)
        take(lexer, &end, pairs[i]);
    if (end == lexer->at) {
        const int32_t character = string_next(lexer->source, &end);
        if (first == '\0' || !strchr("+-*/%~<>=.,:|()[]{}", first))
            render_fail(lexer->render, TENON_ERR_DAMAGED, "unexpected character '%.*s' (U+%04X)",
                        (int)(end - lexer->at), lexer->source.bytes + lexer->at, (unsigned)character);
    }
    if (first == '(' || first == '[' || first == '{')
        ++*open_brackets;
    else if ((first == ')' || first == ']' || first == '}') && *open_brackets > 0)
        --*open_brackets;
    emit_source(lexer, LEXEME_SYMBOL, end);
}

static void lex_code(struct lexer *lexer, enum lexeme_kind opener, const char *closer)
{
    const uint32_t first_line = lexer->render->line;
    uint32_t open_brackets = 0;
    emit_source(lexer, opener, after_opener(lexer, lexer->at));
    while (render_ok(lexer->render)) {
        lexer->at = skip_while(lexer, lexer->at, letter_is_space);
        count_lines(lexer);
        const char first = byte_at(lexer, lexer->at);
        const uint32_t word_end = skip_while(lexer, lexer->at, letter_is_word);
        uint32_t end = lexer->at;
        if (open_brackets == 0 && take_closer(lexer, &end, closer)) {
            emit(lexer, LEXEME_CLOSE, value_string(closer), end);
            return;
        }
        if (lexer->at == lexer->source.length) {
            lexer->render->line = first_line;
            render_fail(lexer->render, TENON_ERR_DAMAGED, "%s is missing",
                        open_brackets ? "a closing bracket" : closer);
        } else if (first == '"' || first == '\'') {
            lex_string(lexer);
        } else if (letter_is_ascii_digit(first)) {
            lex_number(lexer);
        } else if (word_end > lexer->at) {
            emit_source(lexer, LEXEME_NAME, word_end);
        } else {
            lex_symbol(lexer, &open_brackets);
        }
    }
}

static void skip_comment(struct lexer *lexer)
{
    for (uint32_t offset = after_opener(lexer, lexer->at); offset < lexer->source.length; offset++) {
        if (take_closer(lexer, &offset, "#}")) {
            lexer->at = offset;
            return;
        }
    }
    render_fail(lexer->render, TENON_ERR_DAMAGED, "a comment is not closed");
}

/* Takes a tag that holds `word` alone. */
static bool take_tag(const struct lexer *lexer, uint32_t *offset, const char *word)
{
    if (!string_has_at(lexer->source, *offset, value_string("{%")))
        return false;
    uint32_t end = skip_while(lexer, after_opener(lexer, *offset), letter_is_space);
    if (!take(lexer, &end, word))
        return false;
    end = skip_while(lexer, end, letter_is_space);

    /* The line break after a raw tag stays. */
    if (!(strcmp(word, "raw") == 0 && take(lexer, &end, "%}")) && !take_closer(lexer, &end, "%}"))
        return false;
    *offset = end;
    return true;
}

static void lex_raw(struct lexer *lexer)
{
    for (uint32_t opener = lexer->at; opener < lexer->source.length; opener++) {
        uint32_t end = opener;
        if (take_tag(lexer, &end, "endraw")) {
            emit_text(lexer, opener);
            lexer->at = end;
            return;
        }
    }
    render_fail(lexer->render, TENON_ERR_DAMAGED, "'raw' has no 'endraw'");
}

static uint32_t find_opener(const struct lexer *lexer)
{
    for (uint32_t offset = lexer->at; offset < lexer->source.length; offset++) {
        const char second = byte_at(lexer, offset + 1);
        if (byte_at(lexer, offset) == '{' && (second == '{' || second == '%' || second == '#'))
            return offset;
    }
    return lexer->source.length;
}

/* Drops a byte order mark and one final line break, and makes every line break "\n". */
static struct value normalize(struct render *render, struct value source)
{
    struct value normal = value_string("");
    const struct value mark = value_string(TENON_BYTE_ORDER_MARK);
    uint32_t copied = string_has_at(source, 0, mark) ? mark.length : 0;
    for (uint32_t offset = copied; offset < source.length; offset++) {
        if (source.bytes[offset] != '\r')
            continue;
        string_append(render, &normal, string_part(source, copied, offset));
        if (!string_has_at(source, offset, value_string("\r\n")))
            string_append_text(render, &normal, "\n");
        copied = offset + 1;
    }
    string_append(render, &normal, string_part(source, copied, source.length));
    normal.length -= normal.length > 0 && normal.bytes[normal.length - 1] == '\n';
    return normal;
}

void lex_template(struct render *render, const char *source, size_t length, tenon_bytes *lexemes)
{
    struct lexer lexer = {.render = render, .lexemes = lexemes, .source = value_string("")};
    render->line = 1;
    if (length > TEMPLATE_MAX_SOURCE_BYTES)
        render_fail(render, TENON_ERR_LIMIT, "the template has %zu bytes, and the limit is %" PRIu64, length,
                    TEMPLATE_MAX_SOURCE_BYTES);
    else if (length > 0)
        lexer.source = normalize(render, value_bytes(source, length));

    const size_t valid = tenon_utf8_valid_length(lexer.source.bytes, lexer.source.length);
    if (valid < lexer.source.length) {
        lexer.at = (uint32_t)valid;
        count_lines(&lexer);
        render_fail(render, TENON_ERR_DAMAGED, "the text is not valid UTF-8");
    }
    while (render_ok(render)) {
        count_lines(&lexer);
        emit_text(&lexer, find_opener(&lexer));
        if (lexer.at == lexer.source.length)
            break;
        if (byte_at(&lexer, lexer.at + 1) == '#')
            skip_comment(&lexer);
        else if (byte_at(&lexer, lexer.at + 1) == '{')
            lex_code(&lexer, LEXEME_OPEN_OUTPUT, "}}");
        else if (take_tag(&lexer, &lexer.at, "raw"))
            lex_raw(&lexer);
        else
            lex_code(&lexer, LEXEME_OPEN_TAG, "%}");
    }
    emit(&lexer, LEXEME_END, value_string(""), lexer.at);
}
