/* State on a GPU: pages as `struct gpu_cache` describes them, and slots in the plain layout. */
#ifndef TENON_SDK_GPU_STATES_H
#define TENON_SDK_GPU_STATES_H

#include <tenon/plugin/backend.h>

#include "sdk/gpu/arguments.h"

/* All but where its pages are. */
struct gpu_cache tenon_gpu_cache_of(const tenon_state *state);

/* As the members of tenon_backend. */
tenon_status tenon_gpu_plan_state(tenon_device *device, const tenon_state *state, uint64_t *unit_bytes,
                                  tenon_fault *fault);
void tenon_gpu_export_unit(tenon_device *device, const tenon_state *state, const void *unit, void *plain);
void tenon_gpu_import_unit(tenon_device *device, const tenon_state *state, const void *plain, void *unit);

#endif
