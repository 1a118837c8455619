#include "text/tokenizer/spelling.h"

#include <string.h>

#include <utf8proc.h>

#include "sdk/utf8.h"

/* Bytes that don't print are spelled from U+0100 on: 0 to 32, then 127 to 160, then the soft hyphen. */
#define FIRST_STAND_IN 256
#define DELETE_STAND_IN 289
#define SOFT_HYPHEN_STAND_IN 323
#define DELETE 127
#define NO_BREAK_SPACE 160
#define SOFT_HYPHEN 173

static int hex_digit(char character)
{
    if (character >= '0' && character <= '9')
        return character - '0';
    return character >= 'A' && character <= 'F' ? character - 'A' + 10 : -1;
}

int spelled_byte(const char *spelling, size_t length)
{
    if (length != 6 || memcmp(spelling, "<0x", 3) != 0 || spelling[5] != '>')
        return NO_BYTE;
    const int high = hex_digit(spelling[3]);
    const int low = hex_digit(spelling[4]);
    return high < 0 || low < 0 ? NO_BYTE : high * 16 + low;
}

static int stand_in_for(int byte)
{
    if (byte <= ' ')
        return FIRST_STAND_IN + byte;
    if (byte >= DELETE && byte <= NO_BREAK_SPACE)
        return DELETE_STAND_IN + byte - DELETE;
    return byte == SOFT_HYPHEN ? SOFT_HYPHEN_STAND_IN : byte;
}

static int byte_behind(int32_t character)
{
    if (character < FIRST_STAND_IN)
        return stand_in_for(character) == character ? character : NO_BYTE;
    if (character < DELETE_STAND_IN)
        return character - FIRST_STAND_IN;
    if (character < SOFT_HYPHEN_STAND_IN)
        return character - DELETE_STAND_IN + DELETE;
    return character == SOFT_HYPHEN_STAND_IN ? SOFT_HYPHEN : NO_BYTE;
}

size_t spell_byte(unsigned char byte, char *spelling)
{
    const int character = stand_in_for(byte);
    if (character < 0x80) {
        spelling[0] = (char)character;
        return 1;
    }
    spelling[0] = (char)(0xC0 | character >> 6);
    spelling[1] = (char)(0x80 | (character & 0x3F));
    return 2;
}

void append_unspelled(tenon_bytes *to, const char *spelling, size_t length)
{
    for (size_t at = 0; at < length;) {
        const size_t size = tenon_utf8_length(spelling + at, length - at);
        const int byte = size > 0 ? byte_behind(code_point(spelling + at, size)) : NO_BYTE;
        if (byte == NO_BYTE) {
            tenon_bytes_append(to, spelling + at++, 1);
        } else {
            tenon_bytes_append(to, &(unsigned char){(unsigned char)byte}, 1);
            at += size;
        }
    }
}

bool starts_with_space_mark(const char *text, size_t length)
{
    return length >= SPACE_MARK_BYTES && memcmp(text, SPACE_MARK, SPACE_MARK_BYTES) == 0;
}

void append_marking_spaces(tenon_bytes *to, const char *text, size_t length)
{
    size_t copied = 0;
    for (size_t at = 0; at < length; at++) {
        if (text[at] == ' ') {
            tenon_bytes_append(to, text + copied, at - copied);
            tenon_bytes_append(to, SPACE_MARK, SPACE_MARK_BYTES);
            copied = at + 1;
        }
    }
    tenon_bytes_append(to, text + copied, length - copied);
}

void append_unmarking_spaces(tenon_bytes *to, const char *text, size_t length)
{
    for (size_t at = 0; at < length;) {
        const bool is_mark = starts_with_space_mark(text + at, length - at);
        tenon_bytes_append(to, is_mark ? " " : text + at, 1);
        at += is_mark ? SPACE_MARK_BYTES : 1;
    }
}

void append_repaired(tenon_bytes *to, const char *text, size_t length)
{
    for (size_t at = 0; at < length; at++) {
        const size_t valid = tenon_utf8_valid_length(text + at, length - at);
        tenon_bytes_append(to, text + at, valid);
        at += valid;
        if (at < length)
            tenon_bytes_append_string(to, TENON_REPLACEMENT_CHARACTER);
    }
}

int32_t code_point(const char *text, size_t length)
{
    utf8proc_int32_t character = 0;
    utf8proc_iterate((const utf8proc_uint8_t *)text, (utf8proc_ssize_t)length, &character);
    return character;
}

static bool is_white_space(const char *text, size_t size)
{
    const int32_t character = code_point(text, size);
    if ((character >= '\t' && character <= '\r') || character == 0x85)
        return true;
    const utf8proc_category_t category = utf8proc_category(character);
    return category == UTF8PROC_CATEGORY_ZS || category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP;
}

size_t leading_white_space(const char *text, size_t length)
{
    size_t at = 0;
    while (at < length) {
        const size_t size = tenon_utf8_length(text + at, length - at);
        if (size == 0 || !is_white_space(text + at, size))
            break;
        at += size;
    }
    return at;
}

/* The length of the character that ends at `end`, or 0. */
static size_t last_character_length(const char *text, size_t end)
{
    for (size_t size = 1; size <= 4 && size <= end; size++)
        if (tenon_utf8_length(text + end - size, size) == size)
            return size;
    return 0;
}

size_t trailing_white_space(const char *text, size_t length)
{
    for (size_t end = length;;) {
        const size_t size = last_character_length(text, end);
        if (size == 0 || !is_white_space(text + end - size, size))
            return length - end;
        end -= size;
    }
}
