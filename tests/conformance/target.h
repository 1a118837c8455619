/* The device under test. */
#ifndef TENON_TESTS_CONFORMANCE_TARGET_H
#define TENON_TESTS_CONFORMANCE_TARGET_H

#include <tenon/plugin/backend.h>

struct target {
    const tenon_backend *backend;
    tenon_device *device;
};

static inline tenon_status target_finish(const struct target *target, tenon_fault *fault)
{
    const tenon_backend *backend = target->backend;
    return backend->wait ? backend->wait(target->device, backend->fence(target->device), fault) : TENON_OK;
}

#endif
