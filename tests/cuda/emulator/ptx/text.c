#include "ptx/text.h"

#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_word_character(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '.' ||
           c == '%' || c == '$';
}

void skip_line(struct reader *reader)
{
    reader->at = strchrnul(reader->at, '\n');
}

char peek(struct reader *reader)
{
    for (;;) {
        const char c = *reader->at;
        if (c == ' ' || c == '\t' || c == '\n' || c == '\r')
            reader->at++;
        else if (c == '/' && reader->at[1] == '/')
            skip_line(reader);
        else
            return c;
    }
}

bool take(struct reader *reader, char sign)
{
    if (peek(reader) != sign)
        return false;
    reader->at++;
    return true;
}

void expect(struct reader *reader, char sign)
{
    if (!take(reader, sign))
        refuse_text(reader, "unknown syntax");
}

struct word read_word(struct reader *reader)
{
    if (!is_word_character(peek(reader)))
        refuse_text(reader, "unknown syntax");
    const char *start = reader->at;
    for (;;) {
        if (is_word_character(*reader->at))
            reader->at++;
        else if (reader->at[0] == ':' && reader->at[1] == ':')
            reader->at += 2;
        else
            return (struct word){start, (int)(reader->at - start)};
    }
}

static uint64_t bits_of_real(double number, unsigned bits)
{
    const float single = (float)number;
    uint64_t result = 0;
    if (bits == 64)
        memcpy(&result, &number, sizeof number);
    else
        memcpy(&result, &single, sizeof single);
    return result;
}

uint64_t read_number(struct reader *reader, unsigned real_bits)
{
    const bool negative = take(reader, '-');
    const struct word word = read_word(reader);
    char *end = NULL;
    uint64_t number = 0;
    if (memchr(word.start, '.', (size_t)word.length)) {
        const double real = strtod(word.start, &end);
        number = bits_of_real(negative ? -real : real, real_bits);
    } else if (word.length > 2 && word.start[0] == '0' && strchr("fFdD", word.start[1]) && !negative) {
        number = strtoull(word.start + 2, &end, 16);
    } else {
        number = strtoull(word.start, &end, 0);
        number = negative ? -number : number;
        end += *end == 'U';
    }
    if (end != reader->at)
        refuse_text(reader, "unknown kind of number");
    return number;
}

void skip_braces(struct reader *reader)
{
    expect(reader, '{');
    for (unsigned depth = 1; depth; reader->at++) {
        reader->at += strcspn(reader->at, "{}");
        if (!*reader->at)
            refuse_text(reader, "a brace is never closed");
        depth = *reader->at == '{' ? depth + 1 : depth - 1;
    }
}

bool word_is(struct word word, const char *text)
{
    return strncmp(word.start, text, (size_t)word.length) == 0 && !text[word.length];
}

bool same_words(struct word one, struct word other)
{
    return one.length == other.length && memcmp(one.start, other.start, (size_t)one.length) == 0;
}

struct word split_word(struct word *rest, char separator)
{
    struct word first = {rest->start, 0};
    while (first.length < rest->length && first.start[first.length] != separator)
        first.length++;
    const int taken = first.length + (first.length < rest->length);
    rest->start += taken;
    rest->length -= taken;
    return first;
}

void quote_line(const char *text, const char *at, char *quote, size_t size)
{
    unsigned number = 1;
    const char *line = text;
    for (const char *c = text; c < at; c++) {
        if (*c == '\n') {
            number++;
            line = c + 1;
        }
    }
    line += strspn(line, " \t");
    snprintf(quote, size, "line %u: %.*s", number, (int)strcspn(line, "\n"), line);
    for (char *tab = strchr(quote, '\t'); tab; tab = strchr(tab, '\t'))
        *tab = ' ';
}

void refuse_text(const struct reader *reader, const char *why)
{
    char quote[256];
    quote_line(reader->text, reader->at, quote, sizeof quote);
    give_up(reader->trouble, CUDA_ERROR_INVALID_PTX, "%s, at PTX %s", why, quote);
}
