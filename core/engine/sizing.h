/* From a context's options to a plan that fits. */
#ifndef TENON_CORE_ENGINE_SIZING_H
#define TENON_CORE_ENGINE_SIZING_H

#include <tenon/context.h>

#include "engine/model.h"
#include "graph/plan/plan.h"

tenon_status sizing_read_options(const tenon_context_options *given, tenon_context_options *options,
                                 tenon_fault *fault);

/* For a context that is about to be made. Needs the model's lock. `plan` starts zeroed, and needs plan_free() either
 * way. */
tenon_status sizing_fit(tenon_model *model, const tenon_context_options *options, struct plan *plan,
                        tenon_fault *fault);

#endif
