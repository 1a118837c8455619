/* Laying out fake plugins in scratch folders. */
#ifndef TENON_TESTS_LOADER_PLUGIN_FAKES_H
#define TENON_TESTS_LOADER_PLUGIN_FAKES_H

#include "plugin/registry.h"
#include "support/messages.h"
#include "support/paths.h"
#include "support/scratch.h"

/* Hides the plugins of the machine that runs the tests. */
void isolate_environment(void);

/* The bytes of a fake, such as "arch-fake-good". */
char *read_fake(const char *fake, size_t *length);

/* Copies a fake to a scratch path, and returns that. */
const char *install(const char *fake, const char *relative);

/* The same, with the first `from` in the file replaced by `to`, which is as long. */
const char *install_changed(const char *fake, const char *relative, const char *from, const char *to);

/* Searches the scratch folders "first" and "second". Notices go to heard_notices(). */
struct registry *search_scratch(void);

/* A member of the object at `index`, or "(none)" if that is not a string. */
const char *text_at(const json_t *array, size_t index, const char *key);

#endif
