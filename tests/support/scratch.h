/* Writing files in the scratch folder. Each function makes the folders on the way, and returns the path. */
#ifndef TENON_TESTS_SUPPORT_SCRATCH_H
#define TENON_TESTS_SUPPORT_SCRATCH_H

#include <stddef.h>

const char *write_scratch_file(const char *relative, const void *bytes, size_t length);
const char *write_scratch_text(const char *relative, const char *text);
const char *link_scratch_file(const char *relative, const char *target);

/* A ` stands for ". */
const char *write_scratch_json(const char *relative, const char *text);

#endif
