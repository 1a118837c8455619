/* The logits of drafts that read the model's hidden state. No host sees them, so these tests reach inside. */
#include <string.h>

#include "core/engine/drafts/rig.h"
#include "engine/context.h"
#include "host/references.h"
#include "support/paths.h"

#define GUESSES 3
#define EARLY_POSITION 5
#define BOUND 1e-4

struct pairing {
    const char *model;
    tenon_model_options options;
    const char *ids_folder;
    const char *expected;
};

static void evaluate(tenon_context *context, const int32_t *ids, uint32_t count, float *last_row)
{
    const tenon_run run = {
        .size = sizeof run, .tokens = ids, .token_count = count, .logit_rows = last_row != NULL, .logits = last_row};
    ASSERT_OK(tenon_evaluate(context, &run, 1, sizeof run, &error));
}

static struct head *head_of(tenon_context *context)
{
    return &context->scheduler.round.speculator.head;
}

/* Computes the first `count` ids, and keeps the hidden state of the last as a reply would. */
static void catch_up(tenon_context *context, const struct pairing *pairing, const int32_t *ids, uint32_t count)
{
    evaluate(context, ids, count, NULL);
    tenon_context *plain =
        open_drafted(pairing->model, (tenon_model_options){0}, (tenon_context_options){.output = "hidden"});
    evaluate(plain, ids, count, head_of(context)->latest_hidden);
    tenon_context_free(plain);
}

/* The logits of the last of `count` guesses. */
static const float *guess(tenon_context *context, int32_t latest_token, uint32_t count)
{
    struct job job = {.guesses = {.tokens = {latest_token}, .count = count}};
    tenon_fault fault = {0};
    context_lock(context);
    cr_assert_eq(context_idle_sequence(context, 0, &job.sequence, &fault), TENON_OK);
    cr_assert_eq(head_guess(head_of(context), context, (struct job *[]){&job}, 1, &fault), TENON_OK, "%s", fault.cause);
    context_unlock(context);
    return head_of(context)->logits;
}

static struct reference read_expected(const struct pairing *pairing, uint32_t width)
{
    size_t bytes = 0;
    const float *logits = (const float *)read_whole_file(pairing->expected, &bytes);
    return (struct reference){.logits = logits, .width = width, .count = (uint32_t)(bytes / sizeof(float) / width)};
}

/* The expected rows are three guesses from early in the ids, and three from their end. */
static void assert_guesses_match(const struct pairing *pairing)
{
    const struct reference text = read_reference(pairing->ids_folder);
    const struct reference expected = read_expected(pairing, text.width);
    const uint32_t positions[] = {EARLY_POSITION, text.count - 1};
    for (uint32_t p = 0; p < 2; p++) {
        tenon_context *context =
            open_drafted(pairing->model, pairing->options, (tenon_context_options){.step_tokens = 32});
        catch_up(context, pairing, text.ids, positions[p]);
        for (uint32_t count = 1; count <= GUESSES; count++) {
            const float *logits = guess(context, text.ids[positions[p]], count);
            const double error = logit_error(&expected, logits, p * GUESSES + count - 1, 1);
            cr_assert_lt(error, BOUND, "%s, guess %u at %u: %g", pairing->model, count, positions[p], error);
        }
        tenon_context_free(context);
    }
}

Test(draft_logits, of_the_assistant_match_transformers)
{
    const char *const models[] = {"gemma4/model.gguf", "gemma4/hf", "gemma4/model-ollama.gguf"};
    const char *const drafts[] = {"drafts/gemma4/draft.gguf", "drafts/gemma4/hf"};
    for (size_t m = 0; m < 3; m++) {
        for (size_t d = 0; d < 2; d++)
            assert_guesses_match(&(struct pairing){model_file(models[m]),
                                                   {.draft = model_file(drafts[d])},
                                                   model_file("gemma4"),
                                                   model_file("drafts/gemma4/draft-logits.f32")});
    }
}

Test(draft_logits, of_the_prediction_layer_match_transformers_modules)
{
    const char *const models[] = {"drafts/qwen35/model.gguf", "drafts/qwen35/hf"};
    for (size_t m = 0; m < 2; m++)
        assert_guesses_match(&(struct pairing){model_file(models[m]),
                                               {.draft_kind = TENON_DRAFT_OWN},
                                               model_file("qwen35"),
                                               model_file("drafts/qwen35/draft-logits.f32")});
}

Test(draft_logits, of_the_extra_assistant)
{
    assert_guesses_match(&(struct pairing){extra_fixture("models/gemma4/model.gguf"),
                                           {.draft = extra_fixture("models/gemma4/draft.gguf")},
                                           extra_fixture("models/gemma4"),
                                           extra_fixture("models/gemma4/draft-logits.f32")});
}

static void narrow_the_drafts_attention(tenon_model *model, uint32_t window)
{
    const struct graph *graph = &model->network.graph;
    for (uint32_t n = 0; n < graph->node_count; n++) {
        const tenon_node *node = &graph->nodes[n]->node;
        for (uint32_t a = 0; graph->nodes[n]->pass == PASS_DRAFT && a < node->attribute_count; a++) {
            if (strcmp(node->attributes[a].name, "window") == 0)
                ((tenon_attribute *)node->attributes)[a].number = window;
        }
    }
}

/* Its rows were made without the one at position 0, which a window hides here. */
Test(draft_logits, of_the_extra_prediction_layer)
{
    const struct pairing pairing = {extra_fixture("models/qwen35/model-mtp.gguf"),
                                    {.draft_kind = TENON_DRAFT_OWN},
                                    extra_fixture("models/qwen35"),
                                    extra_fixture("models/qwen35/mtp-logits.f32")};
    const struct reference text = read_reference(pairing.ids_folder);
    const struct reference expected = read_expected(&pairing, text.width);
    for (uint32_t position = 1; position < text.count; position += 13) {
        tenon_model *model = NULL;
        ASSERT_OK(try_cpu_model(pairing.model, pairing.options, &model, &error));
        narrow_the_drafts_attention(model, position);
        tenon_context *context = open_context(model, (tenon_context_options){.kv_type = "f32", .length = 128});
        catch_up(context, &pairing, text.ids, position);
        const double error = logit_error(&expected, guess(context, text.ids[position], 1), position - 1, 1);
        cr_assert_lt(error, BOUND, "at %u: %g", position, error);
        tenon_context_free(context);
        tenon_model_free(model);
    }
}
