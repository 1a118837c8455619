/* Bytes that grow. A zeroed buffer is empty and ready. */
#ifndef TENON_TOOLS_COMMON_BUFFER_H
#define TENON_TOOLS_COMMON_BUFFER_H

#include "common/text.h"

struct buffer {
    char *data;
    size_t length;
    size_t capacity;
};

void buffer_append(struct buffer *buffer, const void *bytes, size_t count);
void buffer_print(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);

/* On one line. */
void buffer_append_json(struct buffer *buffer, const json_t *value);

void buffer_drop_start(struct buffer *buffer, size_t count);

/* Valid until the buffer changes. */
struct text buffer_text(const struct buffer *buffer);

void buffer_free(struct buffer *buffer);

#endif
