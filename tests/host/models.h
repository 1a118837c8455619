/* The models in tests/models, by the name of their folder. */
#ifndef TENON_TESTS_HOST_MODELS_H
#define TENON_TESTS_HOST_MODELS_H

#include "host/host.h"

/* One of each architecture: between them they have every kind of state. */
#define FAMILY_COUNT 5
extern const char *const families[FAMILY_COUNT];

/* Its model.gguf. */
const char *family_file(const char *family);

/* On the CPU. The cache is F32 unless the options name a type. */
tenon_context *open_family(const char *family, tenon_context_options options);

#endif
