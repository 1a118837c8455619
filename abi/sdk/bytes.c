#include "sdk/bytes.h"

#include <stdio.h>
#include <string.h>

#include "sdk/checked.h"
#include "sdk/os/memory.h"
#include "sdk/utf8.h"

#define LEAST_CAPACITY 64

void *tenon_bytes_extend(tenon_bytes *bytes, size_t count)
{
    if (bytes->failed)
        return NULL;
    const uint64_t needed = tenon_sum(tenon_sum(bytes->length, count), 1);
    if (needed > bytes->capacity) {
        const uint64_t capacity = tenon_max(tenon_max(needed, LEAST_CAPACITY), tenon_product(bytes->capacity, 2));
        char *data = tenon_reallocate(bytes->data, capacity, 1);
        if (!data) {
            bytes->failed = true;
            return NULL;
        }
        bytes->data = data;
        bytes->capacity = capacity;
    }
    char *added = bytes->data + bytes->length;
    bytes->length += count;
    bytes->data[bytes->length] = '\0';
    return added;
}

bool tenon_bytes_append(tenon_bytes *bytes, const void *from, size_t count)
{
    void *added = tenon_bytes_extend(bytes, count);
    if (added && count > 0)
        memcpy(added, from, count);
    return added != NULL;
}

bool tenon_bytes_append_string(tenon_bytes *bytes, const char *string)
{
    return tenon_bytes_append(bytes, string, strlen(string));
}

bool tenon_bytes_print(tenon_bytes *bytes, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);

    char *added = tenon_bytes_extend(bytes, length < 0 ? SIZE_MAX : (size_t)length);
    if (!added)
        return false;
    va_start(arguments, format);
    vsnprintf(added, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return true;
}

bool tenon_bytes_append_utf8(tenon_bytes *bytes, const char *text, size_t length)
{
    for (size_t done = 0; done < length;) {
        const size_t valid = tenon_utf8_valid_length(text + done, length - done);
        tenon_bytes_append(bytes, text + done, valid);
        done += valid;
        if (done < length) {
            bool complete = false;
            done += tenon_max(tenon_utf8_prefix(text + done, length - done, &complete), 1);
            tenon_bytes_append_string(bytes, TENON_REPLACEMENT_CHARACTER);
        }
    }
    return !bytes->failed;
}

bool tenon_bytes_append_character(tenon_bytes *bytes, uint32_t code)
{
    static const unsigned char leads[] = {0, 0xC0, 0xE0, 0xF0};
    const size_t followers = (size_t)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    unsigned char encoded[4];
    for (size_t i = followers; i > 0; i--, code >>= 6)
        encoded[i] = (unsigned char)(0x80 | (code & 0x3F));
    encoded[0] = (unsigned char)(leads[followers] | code);
    return tenon_bytes_append(bytes, encoded, 1 + followers);
}

void tenon_bytes_truncate(tenon_bytes *bytes, size_t length)
{
    if (length < bytes->length) {
        bytes->length = length;
        bytes->data[length] = '\0';
    }
}

const char *tenon_bytes_string(const tenon_bytes *bytes)
{
    return bytes->data ? bytes->data : "";
}

void tenon_bytes_free(tenon_bytes *bytes)
{
    tenon_free(bytes->data);
    *bytes = (tenon_bytes){0};
}
