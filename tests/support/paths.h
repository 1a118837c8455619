/* Where tests find their files. Every result lives until the test ends. */
#ifndef TENON_TESTS_SUPPORT_PATHS_H
#define TENON_TESTS_SUPPORT_PATHS_H

#include "support/texts.h"

const char *source_file(const char *relative);
const char *build_file(const char *relative);

/* A file or folder in tests/models. */
const char *model_file(const char *relative);

/* A file among the extra fixtures: in TENON_EXTRA_FIXTURES, or else ../shared/fixtures. Skips the test, and says
 * so, if it is not there. */
const char *extra_fixture(const char *relative);

/* A path in a fresh folder that is removed when the test ends. */
const char *scratch_file(const char *relative);

/* The bytes, followed by a NUL. `length` may be NULL. */
char *read_whole_file(const char *path, size_t *length);

#endif
