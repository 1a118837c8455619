/* Giving up from deep inside the parser or a kernel, and the allocation that all of the stand-in uses. */
#ifndef CUDA_EMU_TROUBLE_H
#define CUDA_EMU_TROUBLE_H

#include <setjmp.h>
#include <stddef.h>

struct trouble {
    jmp_buf escape;
    int code; /* a CUresult */
    char message[640];
};

/* Fills `trouble` and jumps to its escape. */
_Noreturn void give_up(struct trouble *trouble, int code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Zeroed and aligned to 64 bytes; free() takes it. These end the process if the host has no memory left. */
void *obtain(size_t bytes);

/* Returns `array`, which holds `count` items and came from here or is NULL, with room for one more. */
void *make_room(void *array, size_t count, size_t item_bytes);

#endif
