/* One small matrix product on a device, through the same calls that a model makes. */
#ifndef TENON_LOADER_PROBE_TRIAL_H
#define TENON_LOADER_PROBE_TRIAL_H

#include <tenon/plugin/backend.h>

/* Fails unless the result is right. Frees nothing: the process ends next. */
tenon_status run_trial(const tenon_backend *backend, tenon_device *device, tenon_fault *fault);

#endif
