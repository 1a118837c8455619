/* A draft that was asked for and cannot start is an error, never a model that runs without it. */
#include "core/engine/drafts/rig.h"
#include "support/paths.h"

static void assert_refuses(const char *model_path, tenon_model_options options, tenon_status code, const char *words)
{
    tenon_model *model = NULL;
    ASSERT_FAILS(try_cpu_model(model_file(model_path), options, &model, &error), code, words);
    cr_assert_null(model);
}

static tenon_model_options with_draft(const char *relative)
{
    return (tenon_model_options){.draft = model_file(relative)};
}

Test(draft_refusals, a_file_that_is_missing)
{
    assert_refuses("llama/model.gguf", with_draft("nothing.gguf"), TENON_ERR_NOT_FOUND, "nothing.gguf");
}

Test(draft_refusals, another_vocabulary)
{
    assert_refuses("llama/model.gguf", with_draft("qwen3/model.gguf"), TENON_ERR_INVALID, "vocabulary");
}

Test(draft_refusals, an_assistant_of_another_model)
{
    assert_refuses("gemma4-moe/model.gguf", with_draft("drafts/gemma4/draft.gguf"), TENON_ERR_INVALID, "width of 40");
    assert_refuses("gemma4-e/model.gguf", with_draft("drafts/gemma4/draft.gguf"), TENON_ERR_INVALID, "heads of 12");
    assert_refuses("llama/model.gguf", with_draft("drafts/gemma4/draft.gguf"), TENON_ERR_INVALID, "gemma4-assistant");
}

Test(draft_refusals, an_assistant_as_the_model)
{
    assert_refuses("drafts/gemma4/draft.gguf", (tenon_model_options){0}, TENON_ERR_INVALID, "it is a draft");
}

Test(draft_refusals, a_prediction_layer_that_is_not_there)
{
    const tenon_model_options own = {.draft_kind = TENON_DRAFT_OWN};
    assert_refuses("qwen35/model.gguf", own, TENON_ERR_UNSUPPORTED, "no prediction layer");
    assert_refuses("qwen35/hf", own, TENON_ERR_UNSUPPORTED, "no prediction layer");
    assert_refuses("llama/model.gguf", own, TENON_ERR_UNSUPPORTED, "no prediction layer");
}

Test(draft_refusals, counts_of_guesses)
{
    assert_refuses("llama/model.gguf", (tenon_model_options){.draft_tokens = 3}, TENON_ERR_INVALID, "no draft");
    assert_refuses("llama/model.gguf", (tenon_model_options){.draft_kind = TENON_DRAFT_LOOKUP, .draft_tokens = 64},
                   TENON_ERR_LIMIT, "the limit is 63");
}
