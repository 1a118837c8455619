/* Memory that is released all at once. When memory runs out, these functions say so and end the program. */
#ifndef TENON_TOOLS_COMMON_POOL_H
#define TENON_TOOLS_COMMON_POOL_H

#include <stdarg.h>
#include <stddef.h>

#include <jansson.h>

#define PRINTF_LIKE(format_index, first) __attribute__((format(printf, format_index, first)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

struct pool {
    struct pool_entry *newest;
};

/* Returns `allocation`, unless it is NULL. */
void *must_have(void *allocation) __attribute__((returns_nonnull));

/* For free(). */
char *format_list(const char *format, va_list arguments) PRINTF_LIKE(1, 0);

/* Zeroed. */
void *pool_allocate(struct pool *pool, size_t count, size_t size);

char *pool_format(struct pool *pool, const char *format, ...) PRINTF_LIKE(2, 3);

/* Take over what malloc() or Jansson made, and return it. Both accept NULL. */
void *pool_keep(struct pool *pool, void *memory);
json_t *pool_json(struct pool *pool, json_t *value);

void pool_free(struct pool *pool);

#endif
