#include "common/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

struct text text_of(const char *string)
{
    return (struct text){string, strlen(string)};
}

void texts_add(struct texts *texts, const char *text, struct pool *pool)
{
    /* The list has room up to the next power of two. */
    if ((texts->count & (texts->count - 1)) == 0) {
        const char **longer = pool_allocate(pool, MAX(2 * texts->count, 1), sizeof *longer);
        for (size_t i = 0; i < texts->count; i++)
            longer[i] = texts->list[i];
        texts->list = longer;
    }
    texts->list[texts->count++] = text;
}

const char *after_prefix(const char *string, const char *prefix)
{
    const size_t length = strlen(prefix);
    return strncasecmp(string, prefix, length) == 0 ? string + length : NULL;
}

bool has_suffix(const char *string, const char *suffix)
{
    const size_t length = strlen(string);
    const size_t suffix_length = strlen(suffix);
    return length >= suffix_length && strcasecmp(string + length - suffix_length, suffix) == 0;
}

size_t character_length(const char *bytes, size_t available)
{
    static const uint32_t least_of_length[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char lead = (unsigned char)bytes[0];
    if (lead < 0x80)
        return 1;
    const size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC0 || lead > 0xF4 || length > available)
        return 0;

    uint32_t code = lead & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (uint32_t)(bytes[i] & 0x3F);
    }
    const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code >= least_of_length[length] && code <= 0x10FFFF && !surrogate ? length : 0;
}

const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

struct size_text describe_size(uint64_t bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    double value = (double)bytes;
    size_t unit = 0;
    while (value >= 999.95 && unit + 1 < COUNT_OF(units)) {
        value /= 1000;
        unit++;
    }
    struct size_text size;
    snprintf(size.text, sizeof size.text, "%.*f %s", unit ? 1 : 0, value, units[unit]);
    return size;
}
