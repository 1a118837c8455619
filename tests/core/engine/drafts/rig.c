#include "core/engine/drafts/rig.h"

#include "support/paths.h"

const char *model_file(const char *relative)
{
    return source_file(format_text("tests/models/%s", relative));
}

tenon_context *open_drafted(const char *path, tenon_model_options options, tenon_context_options context_options)
{
    tenon_model *model = NULL;
    ASSERT_OK(try_cpu_model(path, options, &model, &error));
    context_options.kv_type = "f32";
    context_options.length = context_options.length ? context_options.length : 320;
    tenon_context *context = open_context(model, context_options);
    tenon_model_free(model);
    return context;
}
