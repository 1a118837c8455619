#include "cli/input.h"

#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_INPUT_BYTES ((size_t)1 << 30)
#define FIRST_CAPACITY 65536
#define SAVE_AS_UTF8 "Convert it to UTF-8, for example with iconv -f ENCODING -t UTF-8."

struct mark {
    const char *encoding;
    struct text bytes;
};

/* UTF-32LE starts like UTF-16LE, so it comes first. */
static const struct mark marks[] = {
    {"UTF-8", {"\xEF\xBB\xBF", 3}}, {"UTF-32LE", {"\xFF\xFE\0\0", 4}}, {"UTF-32BE", {"\0\0\xFE\xFF", 4}},
    {"UTF-16LE", {"\xFF\xFE", 2}},  {"UTF-16BE", {"\xFE\xFF", 2}},
};

static const char *input_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

bool read_bytes(const char *path, struct text *bytes, struct pool *pool, struct failure *failure)
{
    *bytes = text_of("");
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    if (!file)
        return fail_system(failure, "read", path);

    char *data = NULL;
    size_t length = 0;
    for (size_t capacity = 0; length == capacity && length < MOST_INPUT_BYTES;) {
        capacity = capacity ? 2 * capacity : FIRST_CAPACITY;
        data = must_have(realloc(data, capacity + 1));
        length += fread(data + length, 1, capacity - length, file);
        data[length] = '\0';
    }
    const bool read = !ferror(file) || fail_system(failure, "read", input_name(path));
    if (file != stdin)
        fclose(file);
    *bytes = (struct text){pool_keep(pool, data), length};
    if (read && length >= MOST_INPUT_BYTES)
        return fail(failure, "Split it into smaller files.", "%s holds 1 GiB or more", input_name(path));
    return read;
}

static const struct mark *find_mark(struct text bytes)
{
    for (const struct mark *mark = marks; mark < marks + COUNT_OF(marks); mark++) {
        if (bytes.length >= mark->bytes.length && memcmp(bytes.data, mark->bytes.data, mark->bytes.length) == 0)
            return mark;
    }
    return NULL;
}

const char *marked_encoding(struct text bytes)
{
    const struct mark *mark = find_mark(bytes);
    return mark ? mark->encoding : NULL;
}

static bool decode(const struct mark *mark, const char *name, struct text *text, struct pool *pool,
                   struct failure *failure)
{
    iconv_t decoder = iconv_open("UTF-8", mark->encoding);
    if ((intptr_t)decoder == -1)
        return fail(failure, SAVE_AS_UTF8, "%s is %s, which this system cannot decode", name, mark->encoding);

    char *from = (char *)text->data + mark->bytes.length;
    size_t unread = text->length - mark->bytes.length;
    size_t room = 2 * unread;
    char *decoded = pool_allocate(pool, room + 1, 1);
    char *to = decoded;
    iconv(decoder, &from, &unread, &to, &room);
    iconv_close(decoder);
    if (unread > 0)
        return fail(failure, "Save it again as UTF-8.", "%s is marked as %s, but is not at byte %zu", name,
                    mark->encoding, text->length - unread);
    *text = (struct text){decoded, (size_t)(to - decoded)};
    return true;
}

bool check_text(struct text text, const char *name, struct failure *failure)
{
    size_t line = 1;
    for (size_t at = 0, length = 0; at < text.length; at += length) {
        length = character_length(text.data + at, text.length - at);
        if (text.data[at] == '\0')
            return fail(failure, SAVE_AS_UTF8,
                        "%s has a NUL on line %zu: it is binary, or UTF-16 without a byte-order mark", name, line);
        if (length == 0)
            return fail(failure, SAVE_AS_UTF8, "%s is not UTF-8: line %zu has the byte 0x%02X (offset %zu)", name, line,
                        (unsigned char)text.data[at], at);
        line += text.data[at] == '\n';
    }
    return true;
}

bool read_text(const char *path, struct text *text, struct pool *pool, struct failure *failure)
{
    if (!read_bytes(path, text, pool, failure))
        return false;
    const struct mark *mark = find_mark(*text);
    if (mark && !decode(mark, input_name(path), text, pool, failure))
        return false;
    return check_text(*text, input_name(path), failure);
}

struct text with_plain_line_ends(struct text text, struct pool *pool)
{
    char *plain = pool_allocate(pool, text.length + 1, 1);
    size_t length = 0;
    for (size_t at = 0; at < text.length; at++) {
        if (text.data[at] != '\r')
            plain[length++] = text.data[at];
        else if (text.data[at + 1] != '\n')
            plain[length++] = '\n';
    }
    return (struct text){plain, length};
}

bool read_message(const char *path, struct text *text, struct pool *pool, struct failure *failure)
{
    if (!read_text(path, text, pool, failure))
        return false;
    struct text plain = with_plain_line_ends(*text, pool);
    while (plain.length > 0 && plain.data[plain.length - 1] == '\n')
        plain.length--;
    *text = text_of(pool_format(pool, "%.*s", (int)plain.length, plain.data));
    return true;
}
