#include "common/pool.h"

#include <stdio.h>
#include <stdlib.h>

struct pool_entry {
    struct pool_entry *older;
    void *memory;
    json_t *value;
};

void *must_have(void *allocation)
{
    if (!allocation) {
        fputs("tenon: out of memory\n  Close other programs, or ask for a smaller context or batch.\n", stderr);
        _Exit(EXIT_FAILURE);
    }
    return allocation;
}

char *format_list(const char *format, va_list arguments)
{
    char *text = NULL;
    return must_have(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

static struct pool_entry *add_entry(struct pool *pool)
{
    struct pool_entry *entry = must_have(calloc(1, sizeof *entry));
    entry->older = pool->newest;
    pool->newest = entry;
    return entry;
}

void *pool_keep(struct pool *pool, void *memory)
{
    add_entry(pool)->memory = memory;
    return memory;
}

json_t *pool_json(struct pool *pool, json_t *value)
{
    add_entry(pool)->value = value;
    return value;
}

void *pool_allocate(struct pool *pool, size_t count, size_t size)
{
    return pool_keep(pool, must_have(calloc(count ? count : 1, size)));
}

char *pool_format(struct pool *pool, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    return pool_keep(pool, text);
}

void pool_free(struct pool *pool)
{
    while (pool->newest) {
        struct pool_entry *entry = pool->newest;
        pool->newest = entry->older;
        free(entry->memory);
        json_decref(entry->value);
        free(entry);
    }
}
