/* A file that appears whole or not at all. Devices, pipes and "-" (standard output) are written directly. */
#ifndef TENON_TOOLS_COMMON_OUTPUT_H
#define TENON_TOOLS_COMMON_OUTPUT_H

#include "common/failure.h"

struct output {
    int descriptor;
    const char *name;      /* as the user gave it */
    const char *target;    /* NULL if written directly */
    const char *temporary; /* becomes `target` */
    bool unnamed;          /* the file has no name yet, so that not even a signal leaves it behind */
};

/* False, with errno set, if not everything could be written. */
bool write_all(int descriptor, const void *bytes, size_t count);

/* After success, call output_close(). */
bool output_open(struct output *output, const char *path, struct pool *pool, struct failure *failure);

bool output_write(struct output *output, const void *bytes, size_t count, struct failure *failure);

/* Puts the file in place if it is `complete`, else discards it and returns false. */
bool output_close(struct output *output, bool complete, struct failure *failure);

#endif
