/* Opening the test models with a draft. */
#ifndef TENON_TESTS_CORE_ENGINE_DRAFTS_RIG_H
#define TENON_TESTS_CORE_ENGINE_DRAFTS_RIG_H

#include "host/host.h"

/* With an F32 cache. */
tenon_context *open_drafted(const char *path, tenon_model_options options, tenon_context_options context_options);

#endif
