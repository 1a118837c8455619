#include "common/buffer.h"

#include <stdlib.h>
#include <string.h>

void buffer_append(struct buffer *buffer, const void *bytes, size_t count)
{
    if (buffer->length + count >= buffer->capacity) {
        buffer->capacity = 2 * (buffer->length + count) + 1;
        buffer->data = must_have(realloc(buffer->data, buffer->capacity));
    }
    memcpy(buffer->data + buffer->length, bytes, count);
    buffer->length += count;
    buffer->data[buffer->length] = '\0';
}

void buffer_print(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    buffer_append(buffer, text, strlen(text));
    free(text);
}

static int take_json(const char *bytes, size_t count, void *buffer)
{
    buffer_append(buffer, bytes, count);
    return 0;
}

void buffer_append_json(struct buffer *buffer, const json_t *value)
{
    json_dump_callback(value, take_json, buffer, JSON_COMPACT | JSON_ENCODE_ANY);
}

void buffer_drop_start(struct buffer *buffer, size_t count)
{
    if (count == 0)
        return;
    buffer->length -= count;
    memmove(buffer->data, buffer->data + count, buffer->length + 1);
}

struct text buffer_text(const struct buffer *buffer)
{
    return (struct text){buffer->data ? buffer->data : "", buffer->length};
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}
