#include "json/read.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/limits.h"
#include "sdk/bytes.h"
#include "sdk/utf8.h"

#define MOST_DEPTH 2048
#define END (-1)

struct reader {
    const char *text;
    size_t length;
    size_t at;
    unsigned flags;
    uint64_t value_count;
    tenon_bytes scratch; /* a stack: the keys that wait for their values, and the string or number being read */
    struct json_trouble *trouble;
};

static int peek(const struct reader *reader)
{
    return reader->at < reader->length ? (unsigned char)reader->text[reader->at] : END;
}

/* Returns false. */
static bool refuse(struct reader *reader, const char *what)
{
    const tenon_text_place place = tenon_utf8_locate(reader->text, reader->at);
    struct json_trouble *trouble = reader->trouble;
    *trouble = (struct json_trouble){
        .kind = peek(reader) == END ? JSON_CUT_SHORT : JSON_MALFORMED, .line = place.line, .column = place.column};
    if (peek(reader) >= 0x80 && tenon_utf8_length(reader->text + reader->at, reader->length - reader->at) == 0)
        snprintf(trouble->what, sizeof trouble->what, "the byte 0x%x is not UTF-8", (unsigned)peek(reader));
    else
        snprintf(trouble->what, sizeof trouble->what, "%s", what);
    return false;
}

static bool take(struct reader *reader, const char *word)
{
    const size_t length = strlen(word);
    if (reader->length - reader->at < length || memcmp(reader->text + reader->at, word, length) != 0)
        return false;
    reader->at += length;
    return true;
}

static void skip_space(struct reader *reader)
{
    for (int next = peek(reader); next == ' ' || next == '\n' || next == '\t' || next == '\r'; next = peek(reader))
        reader->at++;
}

static bool take_after_space(struct reader *reader, const char *word)
{
    skip_space(reader);
    return take(reader, word);
}

static bool take_hex_unit(struct reader *reader, uint32_t *unit)
{
    *unit = 0;
    for (int i = 0; i < 4; i++, reader->at++) {
        const int next = peek(reader);
        const int letter = next | 0x20;
        if ((next < '0' || next > '9') && (letter < 'a' || letter > 'f'))
            return false;
        *unit = *unit * 16 + (uint32_t)(next <= '9' ? next - '0' : letter - 'a' + 10);
    }
    return true;
}

static bool read_unicode_escape(struct reader *reader)
{
    uint32_t code = 0;
    uint32_t low = 0;
    if (!take_hex_unit(reader, &code))
        return refuse(reader, "\\u needs four hexadecimal digits");
    const size_t after = reader->at;
    if (code >> 10 == 0xD800 >> 10 && take(reader, "\\u") && take_hex_unit(reader, &low) && low >> 10 == 0xDC00 >> 10)
        code = 0x10000 + ((code & 0x3FF) << 10 | (low & 0x3FF));
    else
        reader->at = after;
    const bool is_half = code >= 0xD800 && code <= 0xDFFF;
    if (is_half && !(reader->flags & READ_AS_PYTHON))
        return refuse(reader, "half of a surrogate pair is no character");
    tenon_bytes_append_character(&reader->scratch, is_half ? 0xFFFD : code);
    return true;
}

/* After the backslash. */
static bool read_escape(struct reader *reader)
{
    static const char letters[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    if (take(reader, "u"))
        return read_unicode_escape(reader);
    const char *letter = peek(reader) > 0 ? strchr(letters, peek(reader)) : NULL;
    if (!letter)
        return refuse(reader, "there is no such escape");
    reader->at++;
    tenon_bytes_append(&reader->scratch, &meanings[letter - letters], 1);
    return true;
}

/* After the opening quote. Leaves the text on top of the scratch. */
static bool read_string(struct reader *reader)
{
    for (;;) {
        const size_t start = reader->at;
        for (int next = peek(reader); next >= ' ' && next != '"' && next != '\\'; next = peek(reader)) {
            const size_t length =
                next < 0x80 ? 1 : tenon_utf8_length(reader->text + reader->at, reader->length - reader->at);
            if (length == 0)
                return refuse(reader, "this is not UTF-8");
            reader->at += length;
        }
        tenon_bytes_append(&reader->scratch, reader->text + start, reader->at - start);
        if (take(reader, "\""))
            return !reader->scratch.failed;
        if (!take(reader, "\\"))
            return refuse(reader,
                          peek(reader) == END ? "a string is not closed" : "a control character needs an escape");
        if (!read_escape(reader))
            return false;
    }
}

static bool take_digits(struct reader *reader)
{
    const size_t start = reader->at;
    while (peek(reader) >= '0' && peek(reader) <= '9')
        reader->at++;
    return reader->at > start || refuse(reader, "a digit is missing");
}

static bool skip_number(struct reader *reader, bool *is_whole)
{
    take(reader, "-");
    if (!take(reader, "0") && !take_digits(reader))
        return false;
    const size_t whole_end = reader->at;
    if (take(reader, ".") && !take_digits(reader))
        return false;
    const bool has_exponent = take(reader, "e") || take(reader, "E");
    if (has_exponent && !take(reader, "+"))
        take(reader, "-");
    *is_whole = reader->at == whole_end;
    return !has_exponent || take_digits(reader);
}

static bool fits_integer(const char *digits, json_int_t *number)
{
    const int sign = digits[0] == '-' ? -1 : 1;
    *number = 0;
    for (digits += sign < 0; *digits; digits++) {
        if (__builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, sign * (*digits - '0'), number))
            return false;
    }
    return true;
}

static json_t *read_number(struct reader *reader)
{
    const size_t start = reader->at;
    const size_t top = reader->scratch.length;
    bool is_whole = false;
    if (!skip_number(reader, &is_whole) ||
        !tenon_bytes_append(&reader->scratch, reader->text + start, reader->at - start))
        return NULL;
    const char *digits = reader->scratch.data + top;
    json_int_t whole = 0;
    if (is_whole && fits_integer(digits, &whole))
        return json_integer(whole);
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return NULL;
    const double number = strtod_l(digits, NULL, plain);
    freelocale(plain);
    if (isfinite(number) && (!is_whole || (reader->flags & READ_HUGE_INTEGERS)))
        return json_real(number);
    reader->at = start;
    refuse(reader, "the number is too large");
    return NULL;
}

static json_t *read_value(struct reader *reader, int depth);

static bool read_member(struct reader *reader, json_t *object, int depth)
{
    const size_t top = reader->scratch.length;
    if (!take_after_space(reader, "\""))
        return refuse(reader, "a key in double quotes is missing");
    if (!read_string(reader))
        return false;
    const size_t length = reader->scratch.length - top;
    if (!(reader->flags & READ_AS_PYTHON) && memchr(tenon_bytes_string(&reader->scratch) + top, '\0', length))
        return refuse(reader, "a key holds a NUL");
    if ((reader->flags & READ_UNIQUE_KEYS) &&
        json_object_getn(object, tenon_bytes_string(&reader->scratch) + top, length))
        return refuse(reader, "the key is a duplicate");
    if (!take_after_space(reader, ":"))
        return refuse(reader, "a colon is missing");
    json_t *value = read_value(reader, depth);
    const int result = json_object_setn_new_nocheck(object, tenon_bytes_string(&reader->scratch) + top, length, value);
    tenon_bytes_truncate(&reader->scratch, top);
    return result == 0;
}

/* After the opening bracket. Takes over `container`. */
static json_t *read_items(struct reader *reader, json_t *container, const char *close, int depth)
{
    bool is_sound = container && (depth <= MOST_DEPTH || refuse(reader, "it nests more than 2048 deep"));
    if (is_sound && take_after_space(reader, close))
        return container;
    for (bool has_more = true; is_sound && has_more; has_more = take_after_space(reader, ","))
        is_sound = json_is_object(container) ? read_member(reader, container, depth)
                                             : json_array_append_new(container, read_value(reader, depth)) == 0;
    if (is_sound && (take(reader, close) || refuse(reader, "a comma or a closing bracket is missing")))
        return container;
    json_decref(container);
    return NULL;
}

static json_t *read_scalar(struct reader *reader)
{
    const size_t top = reader->scratch.length;
    const bool is_python = reader->flags & READ_AS_PYTHON;
    if (take(reader, "\""))
        return read_string(reader)
                   ? json_stringn_nocheck(tenon_bytes_string(&reader->scratch) + top, reader->scratch.length - top)
                   : NULL;
    if (take(reader, "true"))
        return json_true();
    if (take(reader, "false"))
        return json_false();
    if (take(reader, "null") || (is_python && take(reader, "NaN")))
        return json_null();
    if (is_python && take(reader, "Infinity"))
        return json_real(DBL_MAX);
    if (is_python && take(reader, "-Infinity"))
        return json_real(-DBL_MAX);
    if (peek(reader) == '-' || (peek(reader) >= '0' && peek(reader) <= '9'))
        return read_number(reader);
    refuse(reader, "a value is missing");
    return NULL;
}

static json_t *read_value(struct reader *reader, int depth)
{
    if (++reader->value_count > MOST_JSON_VALUES) {
        refuse(reader, "it has too many values");
        reader->trouble->kind = JSON_TOO_MANY_VALUES;
        return NULL;
    }
    if (take_after_space(reader, "{"))
        return read_items(reader, json_object(), "}", depth + 1);
    if (take(reader, "["))
        return read_items(reader, json_array(), "]", depth + 1);
    const size_t top = reader->scratch.length;
    json_t *scalar = read_scalar(reader);
    tenon_bytes_truncate(&reader->scratch, top);
    return scalar;
}

json_t *json_read(const char *text, size_t length, unsigned flags, struct json_trouble *trouble)
{
    *trouble = (struct json_trouble){.kind = JSON_NO_MEMORY, .what = "out of memory"}; /* unless something is refused */
    struct reader reader = {.text = text, .length = length, .flags = flags, .trouble = trouble};
    json_t *value = read_value(&reader, 0);
    tenon_bytes_free(&reader.scratch);
    skip_space(&reader);
    if (!value || peek(&reader) == END)
        return value;
    refuse(&reader, "there is more after the value");
    json_decref(value);
    return NULL;
}
