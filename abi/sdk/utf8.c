#include "sdk/utf8.h"

static size_t announced_length(unsigned char lead)
{
    if (lead < 0x80)
        return 1;
    if (lead < 0xC2 || lead > 0xF4)
        return 0;
    if (lead < 0xE0)
        return 2;
    return lead < 0xF0 ? 3 : 4;
}

/* The second byte is what rules out overlong forms, surrogates and numbers beyond U+10FFFF. */
static bool may_follow(unsigned char lead, size_t position, unsigned char byte)
{
    if (byte < 0x80 || byte > 0xBF)
        return false;
    if (position > 1)
        return true;
    switch (lead) {
    case 0xE0:
        return byte >= 0xA0;
    case 0xED:
        return byte < 0xA0;
    case 0xF0:
        return byte >= 0x90;
    case 0xF4:
        return byte < 0x90;
    default:
        return true;
    }
}

size_t tenon_utf8_prefix(const char *text, size_t available, bool *complete)
{
    const unsigned char *bytes = (const unsigned char *)text;
    const size_t announced = announced_length(bytes[0]);
    size_t length = announced > 0 ? 1 : 0;
    while (length < announced && length < available && may_follow(bytes[0], length, bytes[length]))
        length++;
    *complete = announced > 0 && length == announced;
    return length;
}

size_t tenon_utf8_length(const char *text, size_t available)
{
    bool complete = false;
    const size_t length = tenon_utf8_prefix(text, available, &complete);
    return complete ? length : 0;
}

size_t tenon_utf8_valid_length(const char *text, size_t length)
{
    size_t valid = 0;
    while (valid < length) {
        const size_t step = tenon_utf8_length(text + valid, length - valid);
        if (step == 0)
            break;
        valid += step;
    }
    return valid;
}

size_t tenon_utf8_unfinished_length(const char *text, size_t length)
{
    for (size_t tail = 1; tail < 4 && tail <= length; tail++) {
        bool complete = false;
        if (tenon_utf8_prefix(text + length - tail, tail, &complete) == tail && !complete)
            return tail;
    }
    return 0;
}

tenon_text_place tenon_utf8_locate(const char *text, size_t offset)
{
    tenon_text_place place = {.line = 1, .column = 1};
    for (size_t i = 0; i < offset; i++) {
        if (text[i] == '\n')
            place = (tenon_text_place){.line = place.line + 1, .column = 1};
        else if ((text[i] & 0xC0) != 0x80)
            place.column++;
    }
    return place;
}
