/* Changes that keep an input well formed, so that they reach beyond its parser. Each returns the new length, or 0 if it
 * finds nothing to change. */
#ifndef TENON_TESTS_FUZZ_MUTATORS_H
#define TENON_TESTS_FUZZ_MUTATORS_H

#include <stddef.h>
#include <stdint.h>

/* Overwrites a number, most often one that follows a name. */
size_t mutate_field(char *data, size_t length, uint64_t *seed);

/* Replaces, copies or removes a value in one of the input's parts. */
size_t mutate_json(char *data, size_t length, size_t room, uint64_t *seed);

#endif
