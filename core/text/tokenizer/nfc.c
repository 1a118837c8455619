/* utf8proc decomposes and composes. Ordering the marks is done here, since its own sort is quadratic. */
#include "text/tokenizer/nfc.h"

#include <string.h>

#include <utf8proc.h>

#include "sdk/utf8.h"
#include "text/tokenizer/spelling.h"

#define MOST_DECOMPOSED 8
#define COMBINING_CLASSES 256

struct workspace {
    tenon_bytes characters; /* of int32_t */
    tenon_bytes unsorted;
};

/* Common characters that are in normal form and never join what comes before them: all below the combining marks,
 * and the unified ideographs. So is the vowel U+11A7, which utf8proc takes for an empty Hangul tail and drops. */
static bool starts_afresh(int32_t character)
{
    return character < 0x300 || (character >= 0x4E00 && character <= 0x9FFF) || character == 0x11A7;
}

static unsigned combining_class(int32_t character)
{
    return (unsigned)utf8proc_get_property(character)->combining_class % COMBINING_CLASSES;
}

/* A stable counting sort. */
static void sort_marks(int32_t *marks, size_t count, tenon_bytes *scratch)
{
    tenon_bytes_truncate(scratch, 0);
    int32_t *unsorted = tenon_bytes_extend(scratch, count * sizeof *marks);
    if (!unsorted)
        return;
    memcpy(unsorted, marks, count * sizeof *marks);

    size_t places[COMBINING_CLASSES + 1] = {0};
    for (size_t i = 0; i < count; i++)
        places[combining_class(unsorted[i]) + 1]++;
    for (size_t i = 1; i < COMBINING_CLASSES; i++)
        places[i] += places[i - 1];
    for (size_t i = 0; i < count; i++)
        marks[places[combining_class(unsorted[i])]++] = unsorted[i];
}

static void order_marks(int32_t *characters, size_t count, tenon_bytes *scratch)
{
    for (size_t at = 0; at < count; at++) {
        const size_t start = at;
        bool in_order = true;
        for (unsigned previous = 0; at < count; at++) {
            const unsigned current = combining_class(characters[at]);
            if (current == 0)
                break;
            in_order = in_order && previous <= current;
            previous = current;
        }
        if (!in_order)
            sort_marks(characters + start, at - start, scratch);
    }
}

/* `text` is valid and not empty. */
static void append_normalized(tenon_bytes *to, const char *text, size_t length, struct workspace *workspace)
{
    tenon_bytes_truncate(&workspace->characters, 0);
    for (size_t at = 0; at < length;) {
        const size_t size = tenon_utf8_length(text + at, length - at);
        int32_t parts[MOST_DECOMPOSED];
        const utf8proc_ssize_t count =
            utf8proc_decompose_char(code_point(text + at, size), parts, MOST_DECOMPOSED, UTF8PROC_DECOMPOSE, NULL);
        if (count > 0 && count <= MOST_DECOMPOSED)
            tenon_bytes_append(&workspace->characters, parts, (size_t)count * sizeof *parts);
        at += size;
    }
    if (workspace->characters.failed)
        return;

    int32_t *characters = (int32_t *)workspace->characters.data;
    const size_t count = workspace->characters.length / sizeof *characters;
    order_marks(characters, count, &workspace->unsorted);

    /* This writes UTF-8 over the characters, and a NUL after it, for which tenon_bytes has room. */
    const utf8proc_ssize_t written =
        utf8proc_reencode(characters, (utf8proc_ssize_t)count, UTF8PROC_COMPOSE | UTF8PROC_STABLE);
    if (written > 0)
        tenon_bytes_append(to, characters, (size_t)written);
}

/* The length of the character at `text` if it could change or join the one before; else 0. */
static size_t unstable_length(const char *text, size_t available)
{
    const size_t size = available > 0 && (unsigned char)text[0] >= 0x80 ? tenon_utf8_length(text, available) : 0;
    return size > 0 && !starts_afresh(code_point(text, size)) ? size : 0;
}

void append_nfc(tenon_bytes *to, const char *text, size_t length)
{
    struct workspace workspace = {0};
    size_t copied = 0;
    for (size_t at = 0; at < length;) {
        const size_t start = at;
        const size_t size = (unsigned char)text[at] < 0x80 ? 1 : tenon_utf8_length(text + at, length - at);
        if (size == 0) {
            at++;
            continue;
        }
        const bool alone_is_stable = unstable_length(text + at, length - at) == 0;
        at += size;
        for (size_t more; (more = unstable_length(text + at, length - at)) > 0;)
            at += more;
        if (alone_is_stable && at == start + size)
            continue;
        append_repaired(to, text + copied, start - copied);
        append_normalized(to, text + start, at - start, &workspace);
        copied = at;
    }
    append_repaired(to, text + copied, length - copied);

    to->failed = to->failed || workspace.characters.failed || workspace.unsorted.failed;
    tenon_bytes_free(&workspace.characters);
    tenon_bytes_free(&workspace.unsorted);
}
