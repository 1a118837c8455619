#include "core/engine/drafts/rig.h"

#include "support/paths.h"

const char *model_file(const char *relative)
{
    return source_file(format_text("tests/models/%s", relative));
}

tenon_status try_drafted_model(const char *path, tenon_model_options options, tenon_model **model, tenon_error **error)
{
    options.size = sizeof options;
    options.device = "cpu";
    options.threads = 1;
    tenon_runtime *runtime = open_runtime(NULL);
    const tenon_status status = tenon_model_open(runtime, path, &options, model, error);
    tenon_runtime_free(runtime);
    return status;
}

tenon_context *open_drafted(const char *path, tenon_model_options options, tenon_context_options context_options)
{
    tenon_model *model = NULL;
    ASSERT_OK(try_drafted_model(path, options, &model, &error));
    context_options.kv_type = "f32";
    context_options.length = context_options.length ? context_options.length : 320;
    tenon_context *context = open_context(model, context_options);
    tenon_model_free(model);
    return context;
}
