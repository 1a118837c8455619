#include "trouble.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void give_up(struct trouble *trouble, int code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(trouble->message, sizeof trouble->message, format, arguments);
    va_end(arguments);
    trouble->code = code;
    longjmp(trouble->escape, 1);
}

static void *insist(void *memory)
{
    if (!memory) {
        fputs("cuda-emu: the host has no memory left\n", stderr);
        abort();
    }
    return memory;
}

void *obtain(size_t bytes)
{
    const size_t rounded = (bytes / 64 + 1) * 64;
    return memset(insist(aligned_alloc(64, rounded)), 0, rounded);
}

void *make_room(void *array, size_t count, size_t item_bytes)
{
    if (count & (count - 1)) /* the capacity is the next power of two */
        return array;
    return insist(realloc(array, (count ? 2 * count : 1) * item_bytes));
}
