#include "sdk/arch/markup/slice.h"

#include <string.h>

bool tenon_slice_is(tenon_slice slice, const char *string)
{
    return tenon_take(&slice, string) && slice.length == 0;
}

bool tenon_slice_has(tenon_slice slice, const char *string)
{
    return tenon_take_through(&slice, string, NULL);
}

tenon_slice tenon_slice_trimmed(tenon_slice slice)
{
    tenon_take_space(&slice);
    while (slice.length > 0 && tenon_is_space(slice.text[slice.length - 1]))
        slice.length--;
    return slice;
}

tenon_slice tenon_take_bytes(tenon_slice *rest, size_t count)
{
    const tenon_slice taken = {rest->text, count};
    rest->text += count;
    rest->length -= count;
    return taken;
}

void tenon_take_space(tenon_slice *rest)
{
    while (rest->length > 0 && tenon_is_space(rest->text[0]))
        tenon_take_bytes(rest, 1);
}

bool tenon_take(tenon_slice *rest, const char *string)
{
    const size_t length = strlen(string);
    if (length > rest->length || memcmp(rest->text, string, length) != 0)
        return false;
    tenon_take_bytes(rest, length);
    return true;
}

bool tenon_take_through(tenon_slice *rest, const char *end, tenon_slice *before)
{
    /* Not memmem(), for which a sanitizer checks all of `rest` each time. */
    for (tenon_slice after = *rest; after.length > 0; tenon_take_bytes(&after, 1)) {
        const size_t skipped = rest->length - after.length;
        if (after.text[0] != end[0] || !tenon_take(&after, end))
            continue;
        if (before)
            *before = (tenon_slice){rest->text, skipped};
        *rest = after;
        return true;
    }
    return false;
}

bool tenon_take_after_space(tenon_slice *rest, const char *string)
{
    tenon_take_space(rest);
    return tenon_take(rest, string);
}

bool tenon_take_last(tenon_slice *rest, const char *string)
{
    const size_t length = strlen(string);
    if (length > rest->length || memcmp(rest->text + rest->length - length, string, length) != 0)
        return false;
    rest->length -= length;
    return true;
}
