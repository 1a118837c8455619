#include "host/models.h"

#include "support/paths.h"

const char *const families[FAMILY_COUNT] = {"llama", "qwen3", "qwen35moe", "gemma4-e", "gptoss"};

const char *family_file(const char *family)
{
    return model_file(format_text("%s/model.gguf", family));
}

tenon_context *open_family(const char *family, tenon_context_options options)
{
    if (!options.kv_type)
        options.kv_type = "f32";
    return open_sole_context(open_model(family_file(family)), options);
}
