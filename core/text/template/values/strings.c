#include "text/template/values/strings.h"

#include <inttypes.h>

#include <utf8proc.h>

#include "sdk/checked.h"
#include "text/template/values/heap.h"
#include "text/template/values/letters.h"

#define LEAST_SPARE_BYTES 32
#define LEAST_BOOKMARKED_BYTES 64
#define SCANNED_BYTES_PER_STEP 8

static char *block_end(struct block *block)
{
    return (char *)block->values + block->used;
}

const char *string_marks(struct value string)
{
    return string.block ? string.bytes + string.block->capacity : NULL;
}

bool string_is_requested(struct value string, uint32_t offset)
{
    return string.block && string.bytes[string.block->capacity + offset];
}

static bool has_room(struct value string, size_t added)
{
    return string.block && string.bytes + string.length == block_end(string.block) &&
           string.block->capacity - string.block->used >= added;
}

static bool move_to_larger_block(struct render *render, struct value *string, size_t added)
{
    const uint64_t length = string->length + added;
    const uint64_t spare = string->length == 0 ? 0 : length / 2 + LEAST_SPARE_BYTES;
    struct block *block = heap_string(render, tenon_min(length + spare, TEMPLATE_MAX_STRING_BYTES));
    if (!block)
        return false;
    char *bytes = block_end(block);
    memcpy(bytes, string->bytes, string->length);
    if (string->block)
        memcpy(bytes + block->capacity, string_marks(*string), string->length);
    block->used = string->length;
    string->bytes = bytes;
    string->block = block;
    return true;
}

/* Appends the bytes as template text, and gives their marks; NULL on failure. */
static char *extend(struct render *render, struct value *string, const char *bytes, size_t length)
{
    if (tenon_sum(string->length, length) > TEMPLATE_MAX_STRING_BYTES)
        render_fail(render, TENON_ERR_LIMIT, "a string or the prompt is longer than %" PRIu64 " MiB",
                    TEMPLATE_MAX_STRING_BYTES >> 20);
    if (length == 0 || !render_spend(render, 1 + length / BYTES_PER_STEP))
        return NULL;
    if (!has_room(*string, length) && !move_to_larger_block(render, string, length))
        return NULL;
    char *added = block_end(string->block);
    memcpy(added, bytes, length);
    string->block->used += (uint32_t)length;
    string->length += (uint32_t)length;
    return added + string->block->capacity;
}

void string_append(struct render *render, struct value *string, struct value piece)
{
    if (string->length == 0) {
        piece.markup = string->markup;
        *string = piece;
        return;
    }
    char *marks = extend(render, string, piece.bytes, piece.length);
    if (marks && piece.block)
        memcpy(marks, string_marks(piece), piece.length);
}

void string_append_marked(struct render *render, struct value *string, const char *bytes, size_t length, enum mark mark)
{
    char *marks = extend(render, string, bytes, length);
    if (marks && mark != MARK_TEMPLATE)
        memset(marks, (int)mark, length);
}

void string_append_bytes(struct render *render, struct value *string, const char *bytes, size_t length, bool requested)
{
    string_append_marked(render, string, bytes, length, requested ? MARK_REQUEST : MARK_TEMPLATE);
}

void string_append_text(struct render *render, struct value *string, const char *template_text)
{
    extend(render, string, template_text, strlen(template_text));
}

void string_append_character(struct render *render, struct value *string, int32_t character, bool requested)
{
    utf8proc_uint8_t bytes[4];
    const size_t length = (size_t)utf8proc_encode_char(character, bytes);
    string_append_bytes(render, string, (const char *)bytes, length, requested);
}

void string_append_repeated(struct render *render, struct value *string, struct value piece, int64_t count)
{
    for (; count > 0 && piece.length > 0 && render_ok(render); count /= 2) {
        if (count % 2 == 1)
            string_append(render, string, piece);
        if (count > 1)
            string_append(render, &piece, piece);
    }
}

struct value string_part(struct value string, uint32_t start, uint32_t end)
{
    string.bytes += start;
    string.length = end - start;
    return string;
}

bool string_is(struct value string, const char *text)
{
    if (string.kind != VALUE_STRING)
        return false;
    uint32_t same = 0;
    while (same < string.length && text[same] && text[same] == string.bytes[same])
        same++;
    return same == string.length && !text[same];
}

bool string_has_at(struct value string, uint32_t offset, struct value piece)
{
    return offset <= string.length && piece.length <= string.length - offset &&
           memcmp(string.bytes + offset, piece.bytes, piece.length) == 0;
}

/* Takes the first byte if it is among `choices`; otherwise gives 0. */
char string_take_one_of(struct value *text, const char *choices)
{
    if (text->length == 0 || text->bytes[0] == '\0' || !strchr(choices, text->bytes[0]))
        return '\0';
    *text = string_part(*text, 1, text->length);
    return text->bytes[-1];
}

static bool is_continuation(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

static int32_t decode(struct value string, uint32_t start, uint32_t end)
{
    const utf8proc_uint8_t *bytes = (const utf8proc_uint8_t *)string.bytes + start;
    int32_t character = bytes[0];
    if (character >= 0x80 && utf8proc_iterate(bytes, end - start, &character) < 0)
        return 0xFFFD;
    return character;
}

static uint32_t offset_after(struct value string, uint32_t offset)
{
    do
        offset++;
    while (offset < string.length && is_continuation(string.bytes[offset]));
    return offset;
}

static uint32_t offset_before(struct value string, uint32_t offset)
{
    do
        offset--;
    while (offset > 0 && is_continuation(string.bytes[offset]));
    return offset;
}

int32_t string_next(struct value string, uint32_t *offset)
{
    const uint32_t start = *offset;
    *offset = offset_after(string, start);
    return decode(string, start, *offset);
}

int32_t string_previous(struct value string, uint32_t *offset)
{
    const uint32_t end = *offset;
    *offset = offset_before(string, end);
    return decode(string, *offset, end);
}

/* Short strings use `spare`, and so leave the render's bookmark where it is. */
static struct bookmark *bookmark_in(struct render *render, struct value string, struct bookmark *spare)
{
    struct bookmark *bookmark = string.length < LEAST_BOOKMARKED_BYTES ? spare : &render->bookmark;
    if (bookmark->bytes != string.bytes || bookmark->length != string.length)
        *bookmark = (struct bookmark){.bytes = string.bytes, .length = string.length};
    return bookmark;
}

uint32_t string_count_characters(struct render *render, struct value string)
{
    struct bookmark spare = {0};
    struct bookmark *bookmark = bookmark_in(render, string, &spare);
    if (bookmark->characters == 0 && render_spend(render, string.length / SCANNED_BYTES_PER_STEP)) {
        uint32_t characters = string.length > 0;
        for (uint32_t i = 1; i < string.length; i++)
            characters += !is_continuation(string.bytes[i]);
        bookmark->characters = characters;
    }
    return bookmark->characters;
}

static uint32_t offset_from_end(struct render *render, struct value string, int64_t index)
{
    uint32_t offset = string.length;
    for (; index < 0 && offset > 0; index++)
        offset = offset_before(string, offset);
    render_spend(render, (string.length - offset) / SCANNED_BYTES_PER_STEP);
    return index == 0 ? offset : STRING_NOT_FOUND;
}

uint32_t string_offset_of(struct render *render, struct value string, int64_t index)
{
    if (index < 0)
        return offset_from_end(render, string, index);
    if (index == 0)
        return 0;
    struct bookmark spare = {0};
    struct bookmark *at = bookmark_in(render, string, &spare);
    const uint32_t origin = at->offset;
    for (; at->index > index; at->index--)
        at->offset = offset_before(string, at->offset);
    for (; at->index < index && at->offset < string.length; at->index++)
        at->offset = offset_after(string, at->offset);
    render_spend(render, (tenon_max(origin, at->offset) - tenon_min(origin, at->offset)) / SCANNED_BYTES_PER_STEP);
    return at->index == index ? at->offset : STRING_NOT_FOUND;
}

uint32_t string_find(struct render *render, struct value string, uint32_t from, struct value piece)
{
    if (from > string.length || piece.length > string.length - from)
        return STRING_NOT_FOUND;
    const char *found = memmem(string.bytes + from, string.length - from, piece.bytes, piece.length);
    const uint32_t offset = found ? (uint32_t)(found - string.bytes) : string.length;
    render_spend(render, 2 + (offset - from + piece.length) / SCANNED_BYTES_PER_STEP);
    return found ? offset : STRING_NOT_FOUND;
}

uint32_t string_find_last(struct render *render, struct value string, struct value piece)
{
    if (piece.length == 0)
        return string.length;
    for (uint32_t end = string.length; end >= piece.length;) {
        const char *found = memrchr(string.bytes, piece.bytes[0], end - piece.length + 1);
        const uint32_t offset = found ? (uint32_t)(found - string.bytes) : 0;
        if (!render_spend(render, 1 + (end - offset) / BYTES_PER_STEP) || !found)
            break;
        if (string_has_at(string, offset, piece))
            return offset;
        end = offset + piece.length - 1;
    }
    return STRING_NOT_FOUND;
}

static bool is_stripped(struct render *render, struct value character, struct value characters)
{
    uint32_t offset = 0;
    if (!render_spend(render, 1))
        return false;
    if (characters.kind == VALUE_STRING)
        return string_find(render, characters, 0, character) != STRING_NOT_FOUND;
    return letter_is_space(string_next(character, &offset));
}

struct value string_strip(struct render *render, struct value string, struct value characters, enum sides sides)
{
    if (value_is_given(characters))
        characters = value_need_string(render, characters, NULL);
    while ((sides & SIDE_LEFT) && string.length > 0) {
        const uint32_t second = offset_after(string, 0);
        if (!is_stripped(render, string_part(string, 0, second), characters))
            break;
        string = string_part(string, second, string.length);
    }
    while ((sides & SIDE_RIGHT) && string.length > 0) {
        const uint32_t last = offset_before(string, string.length);
        if (!is_stripped(render, string_part(string, last, string.length), characters))
            break;
        string = string_part(string, 0, last);
    }
    return string;
}
