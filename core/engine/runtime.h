#ifndef TENON_CORE_ENGINE_RUNTIME_H
#define TENON_CORE_ENGINE_RUNTIME_H

#include <stdatomic.h>

#include <tenon/runtime.h>

#include "plugin/registry.h"

/* Here and in models and contexts, `references` counts the host's handle and each object made from it. */
struct tenon_runtime {
    tenon_core core; /* first, so that one pointer serves as both */
    atomic_uint references;
    void (*notice)(void *user, const char *text, uint64_t text_len);
    void *notice_user;
    struct registry *registry;
};

/* Another reference, for tenon_runtime_free(). */
tenon_runtime *runtime_retain(tenon_runtime *runtime);

#endif
