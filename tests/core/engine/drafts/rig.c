#include "core/engine/drafts/rig.h"

tenon_context *open_drafted(const char *path, tenon_model_options options, tenon_context_options context_options)
{
    tenon_model *model = NULL;
    ASSERT_OK(try_cpu_model(path, options, &model, &error));
    context_options.kv_type = "f32";
    context_options.length = context_options.length ? context_options.length : 320;
    return open_sole_context(model, context_options);
}
