/* Pages and slots. Each has the bytes of the plain layout, in another order. The functions are those of
 * tenon_backend. */
#ifndef TENON_CPU_STATE_H
#define TENON_CPU_STATE_H

#include "device.h"

tenon_status state_plan(tenon_device *device, const tenon_state *state, uint64_t *unit_bytes, tenon_fault *fault);
void state_export_unit(tenon_device *device, const tenon_state *state, const void *unit, void *plain);
void state_import_unit(tenon_device *device, const tenon_state *state, const void *plain, void *unit);

#endif
