/* Opening the test models with a draft. */
#ifndef TENON_TESTS_CORE_ENGINE_DRAFTS_RIG_H
#define TENON_TESTS_CORE_ENGINE_DRAFTS_RIG_H

#include "core/engine/streams.h"

/* A file or folder in tests/models. */
const char *model_file(const char *relative);

/* On the CPU. */
tenon_status try_drafted_model(const char *path, tenon_model_options options, tenon_model **model, tenon_error **error);

/* With an F32 cache. */
tenon_context *open_drafted(const char *path, tenon_model_options options, tenon_context_options context_options);

#endif
