/* A model's image encoder, as its architecture plugin describes it. */
#ifndef TENON_CORE_ENGINE_IMAGES_PROJECTOR_H
#define TENON_CORE_ENGINE_IMAGES_PROJECTOR_H

#include <stdbool.h>

#include <tenon/model.h>
#include <tenon/plugin/vision.h>

/* All zero for a model that takes no images. */
struct projector {
    tenon_vision vision;
    tenon_projector traits;
    bool is_own; /* it lies in the model's files */
};

/* Between translating the model and building it: opens the projector that the options call for, if any. */
tenon_status projector_open(tenon_model *model, const tenon_model_options *options, tenon_fault *fault);

/* Once both are built: refuses a projector that does not suit the model. */
tenon_status projector_check(const tenon_model *model, tenon_fault *fault);

/* Refuses a model that has none. */
tenon_status projector_require(const tenon_model *model, tenon_fault *fault);

/* How many tokens a step must have room for, because an image's see each other; otherwise 0. */
uint32_t projector_least_step(const struct projector *projector);

#endif
